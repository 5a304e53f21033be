name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          # The older image links against an older glibc, so the binary runs in more places.
          - {target: x86_64-unknown-linux-gnu, runner: ubuntu-22.04}
          - {target: aarch64-unknown-linux-gnu, runner: ubuntu-22.04-arm}
          - {target: x86_64-apple-darwin, runner: macos-15-intel}
          - {target: aarch64-apple-darwin, runner: macos-15}
    runs-on: ${{ matrix.runner }}
    env:
      NAME: eksmith-${{ github.ref_name }}-${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup update stable
      - name: Check the crate's repository and version, by which cargo binstall finds these files
        run: |
          found=$(cargo metadata --no-deps --format-version 1 |
            jq -r '.packages[] | select(.name == "eksmith") | "\(.repository) v\(.version)"')
          wanted="$GITHUB_SERVER_URL/$GITHUB_REPOSITORY $GITHUB_REF_NAME"
          if [ "$found" != "$wanted" ]; then
            echo "Cargo.toml says $found, and this release is $wanted." >&2
            exit 1
          fi
      - run: cargo build --release --locked
      - name: Try it, and pack it with its completions
        run: |
          mkdir -p "$NAME/completions"
          cp target/release/eksmith LICENSE README.md "$NAME"
          "$NAME/eksmith" check -f examples/reference.yaml
          for shell in bash zsh fish; do
            "$NAME/eksmith" completions "$shell" > "$NAME/completions/eksmith.$shell"
          done
          tar czf "$NAME.tar.gz" "$NAME"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: ${{ env.NAME }}.tar.gz

  publish:
    needs: build
    runs-on: ubuntu-24.04
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum ./*.tar.gz > SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --generate-notes ./*.tar.gz SHA256SUMS
