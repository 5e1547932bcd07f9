"""Each element's own properties, once its style sheets have had their say."""

import math
import re
from typing import Any

import cssselect2
import tinycss2

from splash_sim.core.errors import InputError
from splash_sim.pieces.io.drawing import check_items
from splash_sim.pieces.tolerances import MAX_STYLE_STEPS


def cascaded(root: Any) -> dict[Any, dict[str, str]]:
    """For each element, its attributes with the CSS declarations that win laid over them."""
    matcher, elements, rules, steps = cssselect2.Matcher(), list(root.iter()), 0, 0
    depth, breadth = max(len(list(x.iterancestors())) for x in elements), max(map(len, elements))
    for sheet in root.iter("style"):
        for rule in tinycss2.parse_stylesheet(sheet.text or "", skip_comments=True, skip_whitespace=True):
            check_items(rules := rules + 1)
            steps += _steps(tinycss2.serialize(getattr(rule, "prelude", [])), depth, breadth) * len(elements)
            if steps > MAX_STYLE_STEPS:
                raise InputError("its style sheets are past the limit of what is read; save it as plain SVG")
            try:
                selectors = (
                    cssselect2.compile_selector_list(rule.prelude) if rule.type == "qualified-rule" else []
                )
            except cssselect2.SelectorError:  # CSS passes over a rule that it cannot read
                continue
            for selector in selectors:
                matcher.add_selector(selector, _declarations(rule.content))
    found = {}
    for wrapper in cssselect2.ElementWrapper.from_xml_root(root).iter_subtree():
        element = wrapper.etree_element
        declared = [one for *_, pseudo, block in matcher.match(wrapper) if not pseudo for one in block]
        declared += _declarations(element.get("style", ""))
        found[element] = dict(element.attrib) | {
            name: value for _, name, value in sorted(declared, key=lambda one: one[0])
        }
    return found


def _steps(selectors: str, depth: int, breadth: int) -> int:
    """A bound on the tries at matching one element: a space may skip ancestors, and ~ or :has siblings."""
    tight = (re.sub(r"\s*([>+~])\s*", r"\1", one.strip()) for one in selectors.split(","))
    skips = ((len(re.findall(r"\s+", one)), len(re.findall("~|:has", one))) for one in tight)
    return sum(math.comb(depth, min(up, depth // 2)) * breadth ** min(across, 9) for up, across in skips)


def _declarations(block: Any) -> list[tuple[bool, str, str]]:
    """Whether each is important, its name and its value."""
    return [
        (one.important, one.lower_name, tinycss2.serialize(one.value).strip())
        for one in tinycss2.parse_blocks_contents(block, skip_comments=True, skip_whitespace=True)
        if one.type == "declaration"
    ]
