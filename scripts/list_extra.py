"""Print the requirements of one of the package's extras, a line each.

With `core` for the extra, print those of the package itself. With `lowest`, print constraints that hold every
package that users install to its floor.
"""

import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path

PROJECT = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text("utf-8"))["project"]


def requirements(extra: str) -> Iterator[str]:
    for requirement in PROJECT["optional-dependencies"][extra]:
        name, _, extras = requirement.partition("[")
        if name == PROJECT["name"]:
            for each in extras.rstrip("]").split(","):
                yield from requirements(each)
        else:
            yield requirement


if sys.argv[1] == "lowest":
    floors = [*PROJECT["dependencies"], *requirements("all")]
    print(*(requirement.replace(">=", "==", 1) for requirement in floors), sep="\n")
elif sys.argv[1] == "core":
    print(*PROJECT["dependencies"], sep="\n")
else:
    print(*requirements(sys.argv[1]), sep="\n")
