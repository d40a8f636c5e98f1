"""The full library for Conan 2, built by the root CMake project: `conan create packages/conan`."""

import json
import re
from io import StringIO
from pathlib import Path
from typing import Any, ClassVar

from conan import ConanFile
from conan.errors import ConanInvalidConfiguration
from conan.tools.build import cross_building
from conan.tools.cmake import CMake, CMakeToolchain
from conan.tools.files import copy, load

SOURCES = ["CMakeLists.txt", "Cargo.*", "LICENSE-*"]
FOLDERS = ["bindings/cpp", "cmake", "crates", "include"]


class Bloomwire(ConanFile):
    name = "bloomwire"
    description = "Bloom filters with one file format, from microcontrollers to servers"
    license = "MIT OR Apache-2.0"
    package_type = "static-library"
    settings = ("os", "arch", "compiler", "build_type")
    options: ClassVar[Any] = {"rust_target": [None, "ANY"]}
    options_description: ClassVar[dict[str, str]] = {
        "rust_target": "Rust's name for the target, such as thumbv6m-none-eabi, in a cross build"
    }

    def set_version(self) -> None:
        manifest = load(self, self._checkout() / "Cargo.toml")
        self.version = re.findall(r'(?m)^version = "(.+)"', manifest)[0]

    def export_sources(self) -> None:
        root, export = self._checkout(), Path(str(self.export_sources_folder))
        for pattern in SOURCES:
            for file in root.glob(pattern):
                (export / file.name).write_bytes(file.read_bytes())
        for folder in FOLDERS:
            copy(self, "*", root / folder, export / folder, excludes=["*__pycache__*", "*/.*"])

    def layout(self) -> None:
        self.folders.build = self.folders.generators = "build"

    def package_id(self) -> None:
        # Cargo makes the same optimised library for every C compiler and build type.
        info: Any = self.info
        del info.settings.compiler
        del info.settings.build_type

    def validate(self) -> None:
        # Conan's architectures do not tell one Cortex-M from another, nor their float ABIs.
        if cross_building(self) and not self.options.rust_target:
            raise ConanInvalidConfiguration("a cross build needs the option rust_target")

    def generate(self) -> None:
        toolchain = CMakeToolchain(self)
        toolchain.cache_variables["BLOOMWIRE_RUST_TARGET"] = str(self.options.rust_target or "")
        toolchain.generate()

    def build(self) -> None:
        cmake = CMake(self)
        cmake.configure()
        cmake.build()

    def package(self) -> None:
        source, package = Path(self.source_folder), Path(self.package_folder)
        build = Path(self.build_folder)
        (package / "lib").mkdir()
        # Only ELF archives are sealed; elsewhere Cargo's own serves.
        archive = next(build.glob("libbloomwire.a"), None) or next(build.glob("cargo/*/lib/*.a"))
        (package / "lib/libbloomwire.a").write_bytes(archive.read_bytes())
        copy(self, "*.h", source / "include", package / "include")
        copy(self, "*.hpp", source / "bindings/cpp", package / "include")
        copy(self, "LICENSE-*", source, package / "licenses")
        for name, folder in self._linked_crates().items():
            for pattern in ["LICEN*", "COPY*", "NOTICE*"]:
                copy(self, pattern, folder, package / "licenses" / name)

    def package_info(self) -> None:
        info: Any = self.cpp_info
        info.libs = ["bloomwire"]
        if self._is_bare_metal():
            info.exelinkflags = ["-Wl,--gc-sections"]
        else:
            info.system_libs = ["pthread", "dl", "m"]

    def _checkout(self) -> Path:
        return Path(str(self.recipe_folder)).parents[1]

    def _is_bare_metal(self) -> bool:
        return "-none-" in str(self.options.rust_target)

    def _cargo(self, arguments: str) -> str:
        printed = StringIO()
        self.run(f"cargo {arguments} --locked", stdout=printed, cwd=self.source_folder)
        return printed.getvalue()

    def _linked_crates(self) -> dict[str, Path]:
        """The source folder of each outside crate in the library."""
        target = self.options.rust_target
        features = "--no-default-features" if self._is_bare_metal() else ""
        choice = f"--target={target}" if target else ""
        tree = f"tree -p bloomwire-lib {choice} {features} -e normal,no-proc-macro --prefix=none"
        linked = self._cargo(tree).splitlines()
        crates = json.loads(self._cargo("metadata --format-version=1"))["packages"]
        return {
            crate["name"]: Path(crate["manifest_path"]).parent
            for crate in crates
            if f"{crate['name']} v{crate['version']}" in linked
        }
