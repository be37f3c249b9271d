"""Keys and messages as GnuPG makes them, in a home of its own."""

import atexit
import functools
import shutil
import subprocess
import tempfile
from pathlib import Path

PASSPHRASE = "correct horse"
IN_2020 = ("--faked-system-time", "20200101T000000")

# How each is made: options, algorithm, uses, expiry. Subkeys follow the primary key.
MODERN = [("ed25519", "sign", "never"), ("cv25519", "encr", "never")]
KEYS = {
    "us": ((), MODERN),
    "locked": ((), [("rsa2048", "sign", "never"), ("rsa2048", "encr", "never")]),
    "bank": ((), [("ed25519", "cert", "never"), ("ed25519", "sign", "never")]),
    "stranger": ((), MODERN),
    # GnuPG 2.3 and later use AEAD, whatever they are told, for a key that asks for it.
    "old": (("--default-preference-list", "AES256 SHA256 ZLIB"), MODERN),
    "expired": (IN_2020, [("ed25519", "sign", "1y"), ("cv25519", "encr", "1y")]),
}


@functools.cache
def home():
    folder = Path(tempfile.mkdtemp(prefix="gnupg-"))
    (folder / "gpg-agent.conf").write_text("s2k-count 65536\n")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    atexit.register(subprocess.run, ["gpgconf", "--homedir", folder, "--kill", "gpg-agent"])
    return folder


def gpg(*arguments, data=b"", passphrase=PASSPHRASE):
    result = subprocess.run(["gpg", "--homedir", home(), "--batch", "--trust-model", "always",
                             "--pinentry-mode", "loopback", "--passphrase", passphrase, *arguments],
                            input=data.encode() if isinstance(data, str) else data,
                            capture_output=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


@functools.cache
def key(name):
    """Its fingerprint. Only the key "locked" has a passphrase."""
    options, (primary, *subkeys) = KEYS[name]
    passphrase = PASSPHRASE if name == "locked" else ""
    made = gpg(*options, "--status-fd", "1", "--quick-gen-key", name, *primary,
               passphrase=passphrase)
    fingerprint = made.decode().split("KEY_CREATED ")[1].split()[1]
    for subkey in subkeys:
        gpg(*options, "--quick-add-key", fingerprint, *subkey, passphrase=passphrase)
    return fingerprint


@functools.cache
def secret_key(name, *options):
    return gpg(*options, "--export-secret-keys", key(name))


@functools.cache
def public_key(name):
    return gpg("--armor", "--export", key(name))


def encrypt(data, *options, to="us", signer=None):
    signing = ("--sign", "--local-user", key(signer)) if signer else ()
    return gpg(*options, *signing, "--encrypt", "--recipient", key(to), data=data)


def sign(data, *options, how="--sign", signer="bank"):
    return gpg(*options, "--local-user", key(signer), how, data=data)


def decrypt(data):
    return gpg("--decrypt", data=data)


DECRYPT = 'decrypt_key = "us.key";'
VERIFY = 'verify_key = "bank.asc";'


def install_keys(site):
    """Writes the files that DECRYPT and VERIFY name."""
    (site.root / "us.key").write_bytes(secret_key("us"))
    (site.root / "bank.asc").write_bytes(public_key("bank"))
