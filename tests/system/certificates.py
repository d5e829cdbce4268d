"""Throw-away certificates, made with the openssl command."""

import subprocess
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Identity:
    certificate: Path
    key: Path


def make_identity(
    folder: Path,
    name: str,
    issuer: Identity | None = None,
    host: str = "DNS:unused.invalid",
    key: str = "ec -pkeyopt ec_paramgen_curve:P-256",
) -> Identity:
    """Without an issuer it is an authority. `host` is `IP:...` or `DNS:...`."""
    made = Identity(folder / f"{name}.pem", folder / f"{name}.key")
    command = f"openssl req -x509 -nodes -days 2 -newkey {key}".split()
    command += ["-subj", f"/CN={name}", "-out", str(made.certificate), "-keyout", str(made.key)]
    if issuer:
        command += ["-CA", str(issuer.certificate), "-CAkey", str(issuer.key)]
        command += ["-addext", f"subjectAltName={host}", "-addext", "basicConstraints=CA:FALSE"]
    subprocess.run(command, check=True, capture_output=True)
    return made
