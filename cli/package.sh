#!/usr/bin/env bash
# Runs `cargo package`, and unpacks the packages into DIR so that they find each other there:
#   cli/package.sh DIR [OPTIONS FOR CARGO PACKAGE] && cargo install --path DIR/cargo-warpsmith-*
set -euo pipefail
folder=${1:?give a folder to create}
shift
packages=(cargo-warpsmith warpsmith warpsmith-{abi,build,device,driver,embed,emulator,kernels,libcuda,macros})

mkdir -- "$folder"
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cargo package --manifest-path "$(dirname "$0")/../Cargo.toml" --no-verify --no-metadata \
    --target-dir "$work" "${packages[@]/#/--package=}" "$@"

for archive in "$work"/package/*.crate; do
    tar -xzf "$archive" -C "$folder"
done

# Sends the first package to its neighbours for the others, in place of the registry.
point() {
    local home=("$folder/$1"-[0-9]*)
    local version=${home[0]##*/"$1"-}
    shift
    mkdir "${home[0]}/.cargo"
    {
        echo '[patch.crates-io]'
        for package; do echo "$package = { path = \"../$package-$version\" }"; done
    } >"${home[0]}/.cargo/config.toml"
}
point cargo-warpsmith warpsmith-{abi,build,driver,embed,emulator,libcuda}
point warpsmith-kernels warpsmith warpsmith-{abi,build,device,driver,emulator,macros}
