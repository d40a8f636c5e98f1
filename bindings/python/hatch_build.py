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
        built = extension(Path(self.root), self.scratch.name)
        platform = sysconfig.get_platform().replace("-", "_").replace(".", "_")
        if version == "editable":
            shutil.copy(built, Path(self.root, "bindings/python/bloomwire"))
        else:
            build_data["force_include"][str(built)] = f"bloomwire/{built.name}"
        # `cargo xtask wheel` gathers the linked crates' licences, for a wheel that is passed on.
        if notices := os.environ.get("BLOOMWIRE_NOTICES"):
            build_data["force_include"][notices] = "bloomwire/LICENSE-THIRD-PARTY"
        build_data.update(pure_python=False, tag=f"cp311-abi3-{platform}")

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
