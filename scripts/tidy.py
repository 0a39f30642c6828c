"""Runs clang-tidy on source files, passing over those that it has already accepted with the same headers and flags."""
import concurrent.futures
import hashlib
import json
import os
import pathlib
import re
import shlex
import subprocess
import sys

ROOT = pathlib.Path(__file__).resolve().parent.parent
ACCEPTED = pathlib.Path(os.environ.get("XDG_CACHE_HOME", pathlib.Path.home() / ".cache")) / "warpbound-tidy"
# Clang refuses these options of GCC's optimiser.
ONLY_GCC = ("-fvect-cost-model", "-fno-tree-", "--param")


def command_of(entry: dict[str, str]) -> list[str]:
    words = shlex.split(entry["command"])
    return words[:words.index("-o")]


def fingerprint(entry: dict[str, str], settings: bytes) -> str:
    words = command_of(entry)
    rule = subprocess.run([*words, "-M", entry["file"]], cwd=entry["directory"],
                          capture_output=True, text=True, check=True)
    digest = hashlib.sha256(
        settings + " ".join(word for word in words if word.startswith(("-D", "-std"))).replace(str(ROOT), "").encode())
    for name in shlex.split(rule.stdout.replace("\\\n", " "))[1:]:
        digest.update(pathlib.Path(entry["directory"], name).read_bytes())
    return digest.hexdigest()


def is_accepted(entry: dict[str, str], settings: bytes) -> bool:
    stamp = ACCEPTED / fingerprint(entry, settings)
    if not stamp.exists():
        flags = [word for word in command_of(entry)[1:] if not word.startswith(ONLY_GCC)]
        result = subprocess.run(["clang-tidy", f"--config-file={ROOT}/.clang-tidy", "--quiet", entry["file"], "--",
                                 *flags, "-w"], cwd=entry["directory"],
                                capture_output=True, text=True, check=False)
        if result.returncode != 0:
            print(result.stdout or result.stderr, flush=True)
            return False
        stamp.touch()
    return True


def sources_of(entry: dict[str, str]) -> list[str]:
    """A folder's files are compiled, and so checked, as one."""
    if "/Unity/" not in entry["file"]:
        return [entry["file"]]
    return re.findall(r'#include "(.*)"', pathlib.Path(entry["file"]).read_text())


def main(build: str, files: list[str]) -> int:
    ACCEPTED.mkdir(parents=True, exist_ok=True)
    settings = (ROOT / ".clang-tidy").read_bytes() + subprocess.check_output(["clang-tidy", "--version"])
    entries = json.loads(pathlib.Path(build, "compile_commands.json").read_text())
    paths = {str(pathlib.Path(file).resolve()) for file in files}
    for path in sorted(paths.difference(*map(sources_of, entries))):
        print(f"not part of this build, so not checked: {path}")
    chosen = [entry for entry in entries if paths.intersection(sources_of(entry))]
    with concurrent.futures.ThreadPoolExecutor(os.cpu_count()) as pool:
        return 0 if all(list(pool.map(lambda entry: is_accepted(entry, settings), chosen))) else 1


if __name__ == "__main__":
    sys.exit(main(sys.argv[1], sys.argv[2:]))
