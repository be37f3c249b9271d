"""The guest's disk: this machine's own distribution, so that the package fits it."""

import hashlib
import platform
import shutil
import subprocess
from pathlib import Path

HERE = Path(__file__).resolve().parent
CACHE = HERE.parents[1] / "build-system"
TOOLS = ["systemd", "systemd-sysv", "udev", "dbus", "postgresql", "openssh-server", "sudo", "kmod",
         "bash-completion", "curl", "jq", "python3", "gnupg", "csvkit", "python3-xlwt"]


def dependencies(package):
    field = subprocess.check_output(["dpkg-deb", "--field", package, "Depends"], text=True)
    return [entry.split("|")[-1].split()[0] for entry in field.split(",")]


def bootstrap(package):
    """A root folder with all that the package needs, but not the package. It is made once."""
    release = platform.freedesktop_os_release()
    kernel = "linux-image-virtual" if release["ID"] == "ubuntu" else "linux-image-cloud-amd64"
    wanted = ",".join(sorted({kernel, "initramfs-tools", *TOOLS, *dependencies(package)}))
    root = CACHE / f"root-{hashlib.sha256(wanted.encode()).hexdigest()[:8]}"
    if not root.exists():
        subprocess.run(["rm", "-rf", "--one-file-system", CACHE], check=True)
        CACHE.mkdir()
        sources = [Path("/etc/apt/sources.list"),
                   Path(f"/etc/apt/sources.list.d/{release['ID']}.sources")]
        subprocess.run(["mmdebstrap", "--variant=apt", f"--include={wanted}",
                        release["VERSION_CODENAME"], CACHE / "draft",
                        *filter(Path.exists, sources)], check=True)
        (CACHE / "draft").rename(root)
    return root


def make_disk(package, disk):
    """Returns the kernel and its initial RAM disk."""
    root = bootstrap(package)
    shutil.copy(package, root / "opt/pgchute.deb")
    shutil.copy(next(HERE.parents[1].glob("build-released/build-package/*.deb")),
                root / "opt/released.deb")
    shutil.copy(HERE.parent / "e2e/mock_servers.py", root / "opt")
    shutil.copy(HERE / "agent.sh", root / "usr/local/bin")
    shutil.copy(HERE / "agent.service", root / "etc/systemd/system")
    subprocess.run(["systemctl", "-q", "--root", root, "enable", "agent.service"], check=True)
    (root / "etc/hostname").write_text("guest\n")
    (root / "etc/hosts").write_text("127.0.0.1 localhost guest\n")
    subprocess.run(["mke2fs", "-q", "-t", "ext4", "-d", root, disk, "4G"], check=True)
    return next(root.glob("boot/vmlinuz-*")), next(root.glob("boot/initrd.img-*"))
