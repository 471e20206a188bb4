"""The errors and steps that the source can show, with {} for each value."""

import ast
from importlib.resources import files

LABEL_POSITIONS = {"step": 0, "announced": 0, "map": 2, "described": 1, "write_raster": 3}


def template(node):
    if isinstance(node, ast.Constant) and isinstance(node.value, str):
        return node.value
    if isinstance(node, ast.JoinedStr):
        return "".join(part.value if isinstance(part, ast.Constant) else "{}" for part in node.values)
    return template(node.body) if isinstance(node, ast.IfExp) else None


def nodes(folders):
    package = files("bluegreen")
    for path in sorted(package.rglob("*.py")):
        if folders is None or path.relative_to(package).parts[0] in folders:
            yield from ast.walk(ast.parse(path.read_text("utf-8")))


def every_text():
    return set(filter(None, map(template, nodes(None))))


def shown_texts(folders):
    found = []
    for call in (node for node in nodes(folders) if isinstance(node, ast.Call)):
        name = getattr(call.func, "id", None) or getattr(call.func, "attr", "")
        position = (
            0 if name.endswith("Error") and name[:-5] not in ("Value", "Type", "Key") else LABEL_POSITIONS.get(name)
        )
        if position is not None and len(call.args) > position:
            found.append(template(call.args[position]))
    return [text for text in dict.fromkeys(found) if text and text.strip("{}:. ")]
