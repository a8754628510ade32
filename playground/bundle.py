"""Joining the page's JavaScript modules into one file, so that they take one request.

It knows only the two forms that the page uses: `import { a, b as c } from "folder/name";` and an
`export` before a function or a constant. JSDoc comments on lines of their own are left out.
"""

import re
from graphlib import TopologicalSorter
from pathlib import Path

_IMPORT = re.compile(r'^import (\{[^}]*\}) from "([^"]+)";$', re.MULTILINE)
_EXPORT = re.compile(r"^export ((?:async function|function|const) (\w+))", re.MULTILINE)
_COMMENT = re.compile(r"^ */\*\*(?:(?!\*/).)*\*/\n", re.MULTILINE | re.DOTALL)


def _in_a_block(name: str, source: str) -> str:
    """A block keeps a module's own names to itself."""
    exports = ", ".join(exported for _, exported in _EXPORT.findall(source))
    body = _IMPORT.sub(
        lambda found: f'const {found[1].replace(" as ", ": ")} = modules["{found[2]}"];',
        _EXPORT.sub(r"\1", _COMMENT.sub("", source)),
    )
    return f'// static/{name}.js\n{{\n{body}modules["{name}"] = {{ {exports} }};\n}}\n'


def bundle(folder: Path, entry: str) -> str:
    """One module that has `entry`, after all that it imports."""
    sources, imports, wanted = {}, {}, [entry]
    while wanted:
        name = wanted.pop()
        sources[name] = (folder / f"{name}.js").read_text("utf-8")
        imports[name] = [imported for _, imported in _IMPORT.findall(sources[name])]
        wanted += [each for each in imports[name] if each not in sources]
    in_order = TopologicalSorter(imports).static_order()
    return "const modules = {};\n" + "".join(_in_a_block(each, sources[each]) for each in in_order)
