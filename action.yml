name: raygate
description: Check KubeRay manifests, and annotate the pull request with what would fail.
branding: {icon: check-circle, color: blue}

inputs:
  paths:
    description: The files and folders to check, one a line.
    default: .
  policy:
    description: The policy file. By default .raygate.yaml if it exists, else the built-in policy.
    default: ""
  baseline:
    description: A file from --write-baseline, whose findings are hidden.
    default: ""
  queue:
    description: The name of every namespace's default LocalQueue.
    default: ""
  fail-on:
    description: The least severity that fails the step, error or warning.
    default: error
  no-mutate:
    description: true checks the objects as written, for a cluster without the webhook.
    default: "false"
  binary:
    description: A raygate binary to use. By default one is built from the action's source.
    default: ""

runs:
  using: composite
  steps:
    - name: Set up Go
      if: inputs.binary == ''
      uses: actions/setup-go@v6
      with:
        go-version-file: ${{ github.action_path }}/go.mod
        # Its cache is keyed by files in the workspace, and the action's go.sum lies outside.
        cache: false

    # Inputs reach the script through the environment, so that none is read as shell code.
    - name: Check the manifests
      shell: bash
      env:
        RAYGATE_PATHS: ${{ inputs.paths }}
        RAYGATE_POLICY: ${{ inputs.policy }}
        RAYGATE_BASELINE: ${{ inputs.baseline }}
        RAYGATE_QUEUE: ${{ inputs.queue }}
        RAYGATE_FAIL_ON: ${{ inputs.fail-on }}
        RAYGATE_NO_MUTATE: ${{ inputs.no-mutate }}
        RAYGATE_BINARY: ${{ inputs.binary }}
      run: |
        if [[ -z $RAYGATE_BINARY ]]; then
          RAYGATE_BINARY=$RUNNER_TEMP/raygate$(go env GOEXE)
          CGO_ENABLED=0 go -C "$GITHUB_ACTION_PATH" build -ldflags '-s -w' -o "$RAYGATE_BINARY" ./cmd/webhook
        fi
        args=(--format=github "--policy=$RAYGATE_POLICY" "--baseline=$RAYGATE_BASELINE" "--queue=$RAYGATE_QUEUE"
          "--fail-on=$RAYGATE_FAIL_ON" "--no-mutate=$RAYGATE_NO_MUTATE" --)
        while read -r path; do
          if [[ -n $path ]]; then args+=("$path"); fi
        done <<<"$RAYGATE_PATHS"
        "$RAYGATE_BINARY" validate "${args[@]}"
