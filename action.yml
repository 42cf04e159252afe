name: raygate
description: Check KubeRay manifests, and annotate the pull request with what would fail.
branding: {icon: check-circle, color: blue}

inputs:
  paths:
    description: The files, folders and globs to check, one a line.
    default: .
  exclude:
    description: Globs of paths to pass over, one a line.
    default: ""
  skip-unrelated:
    description: true treats files like those found in a folder, so that templates and patches fail nothing. By default true if a path is a glob.
    default: ""
  render:
    description: true also checks what Helm charts and Kustomize overlays render to, with the job's own helm and kustomize.
    default: "false"
  vars:
    description: Values for placeholders, one NAME=VALUE a line.
    default: ""
  env-file:
    description: Files with values for placeholders, one a line.
    default: ""
  stdin:
    description: A file to check as if it were piped in, such as what an earlier step rendered.
    default: ""
  stdin-filename:
    description: The file on which the findings of stdin are shown.
    default: ""
  policy:
    description: The policy file. By default .raygate.yaml if it exists, else the built-in policy.
    default: ""
  baseline:
    description: A file from --write-baseline, whose findings are hidden.
    default: ""
  queue:
    description: The name of every namespace's default LocalQueue.
    default: ""
  kuberay:
    description: The KubeRay release to judge for.
    default: ""
  kueue:
    description: The Kueue release to judge for.
    default: ""
  fail-on:
    description: The least severity that fails the step, error or warning.
    default: error
  fail-on-unchecked:
    description: true fails the step if anything about Ray was passed over, or no Ray object was found.
    default: "false"
  no-mutate:
    description: true checks the objects as written, for a cluster without the webhook. By default the policy decides.
    default: ""
  sarif:
    description: A file to write the findings to as SARIF, for code scanning.
    default: ""
  version:
    description: The release of raygate to download. By default the one that the action's own ref names.
    default: ""
  binary:
    description: A raygate binary to use in place of a release.
    default: ""

# Inputs reach the scripts through the environment, so that none is read as shell code.
runs:
  using: composite
  steps:
    - name: Download a release
      id: release
      if: inputs.binary == ''
      shell: bash
      env:
        RAYGATE_VERSION: ${{ inputs.version }}
        RAYGATE_REF: ${{ github.action_ref }}
        RAYGATE_REPOSITORY: ${{ github.action_repository }}
      run: bash "$GITHUB_ACTION_PATH/hack/action/download.sh"

    - name: Restore an earlier build
      id: cache
      if: steps.release.outputs.build-key != ''
      uses: actions/cache/restore@v4
      with:
        path: ${{ runner.temp }}/raygate-action
        key: ${{ steps.release.outputs.build-key }}

    - name: Build raygate
      if: steps.release.outputs.build-key != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: bash "$GITHUB_ACTION_PATH/hack/action/build.sh"

    # actions/cache itself saves only after a job that passed.
    - name: Save the build
      if: steps.release.outputs.build-key != '' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ${{ runner.temp }}/raygate-action
        key: ${{ steps.release.outputs.build-key }}

    - name: Check the manifests
      shell: bash
      env:
        RAYGATE_PATHS: ${{ inputs.paths }}
        RAYGATE_EXCLUDE: ${{ inputs.exclude }}
        RAYGATE_SKIP_UNRELATED: ${{ inputs.skip-unrelated }}
        RAYGATE_RENDER: ${{ inputs.render }}
        RAYGATE_VARS: ${{ inputs.vars }}
        RAYGATE_ENV_FILE: ${{ inputs.env-file }}
        RAYGATE_STDIN: ${{ inputs.stdin }}
        RAYGATE_STDIN_FILENAME: ${{ inputs.stdin-filename }}
        RAYGATE_POLICY: ${{ inputs.policy }}
        RAYGATE_BASELINE: ${{ inputs.baseline }}
        RAYGATE_QUEUE: ${{ inputs.queue }}
        RAYGATE_KUBERAY: ${{ inputs.kuberay }}
        RAYGATE_KUEUE: ${{ inputs.kueue }}
        RAYGATE_FAIL_ON: ${{ inputs.fail-on }}
        RAYGATE_FAIL_ON_UNCHECKED: ${{ inputs.fail-on-unchecked }}
        RAYGATE_NO_MUTATE: ${{ inputs.no-mutate }}
        RAYGATE_SARIF: ${{ inputs.sarif }}
        RAYGATE_BINARY: ${{ inputs.binary }}
      run: bash "$GITHUB_ACTION_PATH/hack/action/check.sh"
