# Pushing a tag such as v1.2.3 publishes the archives, their checksums and the image. docs/ci.md has the settings.
name: release
on:
  push:
    tags: ["v[0-9]+.[0-9]+.[0-9]+", "v[0-9]+.[0-9]+.[0-9]+-*"]
permissions:
  contents: write
  packages: write
jobs:
  release:
    runs-on: ubuntu-latest
    env:
      VERSION: ${{ github.ref_name }}
      REPOSITORY: ${{ vars.IMAGE_REPOSITORY }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
          cache: false

      # The chart installs the image that is tagged with its appVersion.
      - name: Compare the tag with the chart
        run: |
          if ! grep -qxF "appVersion: ${VERSION#v}" charts/raygate/Chart.yaml; then
            echo "::error file=charts/raygate/Chart.yaml::Set appVersion to ${VERSION#v} before you tag $VERSION."
            exit 1
          fi

      - name: Build the archives
        run: make dist

      - name: Try one
        run: |
          tar -C "$RUNNER_TEMP" -xzf "dist/raygate_${VERSION}_linux_amd64.tar.gz"
          "$RUNNER_TEMP/raygate_${VERSION}_linux_amd64/raygate" version | grep -F "raygate $VERSION "

      - name: Log in to the image's registry
        if: env.REPOSITORY != ''
        env:
          USERNAME: ${{ secrets.REGISTRY_USERNAME || github.actor }}
          PASSWORD: ${{ secrets.REGISTRY_PASSWORD || github.token }}
        run: docker login --username "$USERNAME" --password-stdin "${REPOSITORY%%/*}" <<<"$PASSWORD"

      - name: Build the image
        run: |
          make image "IMAGE=${REPOSITORY:-raygate}:${VERSION#v}" "PUSH=${REPOSITORY:+1}"
          cd dist
          tar -C image -cf "raygate_${VERSION}_image.tar" .
          sha256sum "raygate_${VERSION}_image.tar" >>checksums.txt

      - name: Publish
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          flags=(--verify-tag --generate-notes)
          if [[ $VERSION == *-* ]]; then flags+=(--prerelease); fi
          gh release create "$VERSION" "${flags[@]}" dist/raygate_* dist/checksums.txt
