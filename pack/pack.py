"""Builds and packs Charthouse. pack/build.mk runs each step."""

import argparse
from pathlib import Path

import builds
import bundles
import go_module
import targets
from builds import Build

BUNDLES = {"command": bundles.command, "c": bundles.c_library, "wheel": bundles.wheel}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=["build", *BUNDLES, "go", "go-proxy", "go-archive", "go-header", "checksums"])
    parser.add_argument("--into", type=Path, required=True)
    parser.add_argument("--targets", nargs="+", default=[])
    parser.add_argument("--profile", choices=["release", "quick", "dev"], default="release")
    parser.add_argument("--from", dest="folder", type=Path, help="the libraries of this machine's ordinary build")
    parser.add_argument("--module", default="")
    options = parser.parse_args()
    chosen = [Build.portable(target, options.profile) for target in targets.choose(options.targets)]
    if options.folder:
        chosen = [Build(targets.find("host"), options.folder.resolve(), is_portable=False)]
    into = options.into.resolve()
    into.mkdir(parents=True, exist_ok=True)
    match options.step:
        case "build":
            for build in chosen:
                builds.make(build.target, options.profile)
        case "go":
            go_module.tarball(chosen, into)
        case "go-proxy":
            go_module.proxy(chosen, into, options.module)
        case "go-archive":
            go_module.archives(chosen, into)
        case "go-header":
            (into / "charthouse.h").write_text(go_module.header())
        case "checksums":
            bundles.checksums(into)
        case step:
            for build in chosen:
                BUNDLES[step](build, into)


if __name__ == "__main__":
    main()
