//! The AVX-512 kernels on a CPU that lacks them. QEMU has no such instructions, so the ordinary
//! test programs run under Linux on a Skylake server that Bochs emulates.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use serde_json::Value;
use xshell::{Shell, cmd};

use crate::native::{compiler, golden};
use crate::{project, tools};

const PACKAGES: [&str; 9] = [
    "bochs",
    "bochs-term",
    "bochsbios",
    "busybox-static",
    "cpio",
    "isolinux",
    "syslinux-common",
    "vgabios",
    "xorriso",
];
const KERNEL: &str = "linux-image-cloud-amd64";

/// The core's tests that try each kernel.
const TESTS: &str = "vectors:: every_kernel equal_single_calls the_best_kernel finds_a_number";

const MACHINE: &str = "megs: 1024
cpu: model=corei7_skylake_x, ips=200000000
display_library: term
ata0-master: type=cdrom, path=disc.iso, status=inserted
boot: cdrom
com1: enabled=1, mode=file, dev=console
log: log
sound: driver=dummy
panic: action=fatal
";

/// Linux turns all of AVX off if it finds fault with Bochs's compact forms of `xsave`.
const BOOT: &str = "default /linux initrd=/files console=ttyS0,115200 quiet mitigations=off \
    cryptomgr.notests noxsaves clearcpuid=xsaves,xsavec\n";

const PASSED: &str = "AVX-512: all passed";

pub fn run() -> Result<()> {
    tools::apt(&PACKAGES)?;
    let (sh, source) = (project::shell()?, project::root());
    let core = core_tests(&sh)?;
    let folder = sh.create_temp_dir()?;
    sh.change_dir(folder.path());

    let root = sh.create_dir("root")?;
    sh.write_file("golden.inc", golden::source()?)?;
    let include = format!("-I{}", folder.path().display());
    compiler::compile(
        &source.join("tests/inline/vectors.c"),
        Path::new("-static"),
        &["-O2", "-mavx512f", &include],
        &root.join("inline"),
    )?;

    let needs = cmd!(sh, "ldd {core}").quiet().read()?;
    let libraries = needs.split_whitespace().filter(|it| it.starts_with('/'));
    cmd!(sh, "cp -L --parents {libraries...} {root}")
        .quiet()
        .run()?;
    sh.copy_file(core, root.join("core"))?;
    sh.copy_file("/bin/busybox", &root)?;

    let script = format!("grep -q avx512vl /proc/cpuinfo && /inline && /core {TESTS}");
    let printed = boot(&sh, &format!("{script} && echo {PASSED}"))?;
    print!("{printed}");
    ensure!(printed.contains(PASSED), "the tests did not all pass");
    Ok(())
}

fn core_tests(sh: &Shell) -> Result<PathBuf> {
    let build = cmd!(sh, "cargo test --quiet --no-run -p bloomwire --test core");
    let messages = build
        .arg("--message-format=json-render-diagnostics")
        .read()?;
    let program = messages.lines().find_map(|line| {
        let message: Value = serde_json::from_str(line).ok()?;
        message["executable"].as_str().map(PathBuf::from)
    });
    program.context("cargo built no test")
}

/// Runs a shell command on a machine whose files are the folder `root`, and gives what it printed.
fn boot(sh: &Shell, command: &str) -> Result<String> {
    let init = format!(
        "#!/busybox sh\n/busybox mkdir -p /bin /proc /tmp\n/busybox --install /bin\n\
         mount -t proc proc /proc\n{command}\nsleep 1\npoweroff -f\n"
    );
    sh.write_file("root/init", init)?;
    sh.write_file("disc/isolinux.cfg", BOOT)?;
    sh.copy_file(linux()?, "disc/linux")?;
    sh.copy_file("/usr/lib/ISOLINUX/isolinux.bin", "disc")?;
    sh.copy_file("/usr/lib/syslinux/modules/bios/ldlinux.c32", "disc")?;
    let pack = "cd root && chmod +x init && find . | cpio -o -H newc > ../disc/files";
    tools::silently(cmd!(sh, "sh -c {pack}"))?;
    tools::silently(cmd!(
        sh,
        "xorriso -as mkisofs -o disc.iso -b isolinux.bin -no-emul-boot -boot-load-size 4
         -boot-info-table disc"
    ))?;

    // Debian's Bochs starts in its debugger, ignores SIGTERM, and counts a power-off as a failure.
    sh.write_file("machine", MACHINE)?;
    sh.write_file("debugger", "continue\n")?;
    let bochs =
        cmd!(sh, "timeout -sKILL 3600 bochs -q -f machine -rc debugger").env("TERM", "dumb");
    let said = bochs.stdin("").ignore_status().output()?.stderr;
    (sh.read_file("console")).with_context(|| String::from_utf8_lossy(&said).into_owned())
}

/// Debian's kernel, which is unpacked and never installed.
fn linux() -> Result<PathBuf> {
    let prefix = tools::private("linux", &[KERNEL], |sh, prefix| {
        let (_downloads, options) = tools::own_package_lists(sh)?;
        let options = &options;
        let needs = cmd!(sh, "apt-cache {options...} depends {KERNEL}").env("LC_ALL", "C");
        let needs = needs.read()?;
        let mut words = needs.split_whitespace().skip_while(|&it| it != "Depends:");
        let package = words.nth(1).context("the kernel's package names none")?;
        tools::run_installer(cmd!(sh, "apt-get {options...} download -qq {package}"))?;
        sh.create_dir(prefix)?;
        let unpack = r#"dpkg -x ./*.deb all && cp all/boot/vmlinuz* "$0""#;
        tools::silently(cmd!(sh, "sh -c {unpack} {prefix}/linux"))
    })?;
    Ok(prefix.join("linux"))
}
