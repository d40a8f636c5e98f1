"""Builds libbloomwire with Cargo, and links it into the wheel's extension module."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from setuptools import Distribution, Extension

LINKER_FLAGS = {
    "linux": ["-Wl,--gc-sections,--exclude-libs,ALL,-s", "-lpthread", "-ldl", "-lm"],
    "darwin": ["-Wl,-dead_strip"],
    "win32": ["ntdll.lib", "userenv.lib", "ws2_32.lib", "dbghelp.lib"],
}
# Newer Pythons would give it a name that older ones do not look for.
MODULE = "_native.pyd" if sys.platform == "win32" else "_native.abi3.so"
NOTICES = "LICENSE-THIRD-PARTY"


def archive(root: Path) -> Path:
    """The static library that BLOOMWIRE_ARCHIVE names, or else a new one."""
    if given := os.environ.get("BLOOMWIRE_ARCHIVE"):
        return Path(given)
    if not shutil.which("cargo"):
        sys.exit("building bloomwire from source needs Rust: `cargo` is not on PATH")
    target = root / os.environ.get("CARGO_TARGET_DIR", "target") / "wheel"
    build = ["cargo", "rustc", "--package=bloomwire-lib", "--profile=lib", "--crate-type=staticlib"]
    subprocess.run([*build, "--target-dir", str(target)], cwd=root, check=True)
    name = "bloomwire_lib.lib" if sys.platform == "win32" else "libbloomwire_lib.a"
    return target / "lib" / name


def notices(root: Path, scratch: str) -> Path:
    """The licences of the crates that the library links."""
    if given := os.environ.get("BLOOMWIRE_NOTICES"):
        return Path(given)
    if (root / NOTICES).is_file():  # in a source archive
        return root / NOTICES
    if not shutil.which("cargo"):  # the archive comes from an installed prefix
        return archive(root).parents[1] / "share/doc/bloomwire" / NOTICES
    task = ["cargo", "run", "--quiet", "--package=xtask", "--", "notices", scratch]
    subprocess.run(task, cwd=root, check=True)
    return Path(scratch, NOTICES)


def extension(root: Path, scratch: str) -> Path:
    module = Extension(
        "_native",
        sources=sorted(map(str, (root / "bindings/python/native").glob("*.c"))),
        include_dirs=[str(root / "include")],
        extra_objects=[str(archive(root))],
        extra_compile_args=[] if sys.platform == "win32" else ["-fvisibility=hidden"],
        extra_link_args=LINKER_FLAGS.get(sys.platform, []),
        py_limited_api=True,
    )
    command = Distribution({"ext_modules": [module]}).get_command_obj("build_ext")
    command.build_lib = command.build_temp = scratch
    command.ensure_finalized()
    command.run()
    return Path(command.get_ext_fullpath("_native"))


class Hook(BuildHookInterface):  # type: ignore[misc]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        root, shipped = Path(self.root), build_data["force_include"]
        licences = notices(root, self.scratch.name)
        if not licences.is_file():
            self.app.display_warning(f"{licences} is missing: do not pass this build on")
        elif self.target_name == "sdist":
            shipped[str(licences)] = NOTICES
        elif version != "editable":
            shipped[str(licences)] = f"bloomwire/{NOTICES}"
        if self.target_name == "sdist":
            return

        built = extension(root, self.scratch.name)
        if version == "editable":
            shutil.copy(built, root / "bindings/python/bloomwire" / MODULE)
        else:
            shipped[str(built)] = f"bloomwire/{MODULE}"
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data.update(pure_python=False, tag=f"cp311-abi3-{platform}")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
