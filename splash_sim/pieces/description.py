"""What was understood of a piece set, as text."""

from typing import Any


def set_text(fields: dict[str, Any]) -> str:
    """`fields` is what `PieceSet.to_dict` gives."""
    lines = []
    for kind in fields["pieces"]:
        size = " x ".join(f"{length:.5g}" for length in kind["size_mm"])
        cut = f", cut within {kind['tolerance_mm']:g} mm" if kind["tolerance_mm"] else ""
        lines += [
            f"{kind['count']} x {kind['name']}: {kind['shape']}, {size} mm{cut}",
            f"    {kind['volume_mm3']:.1f} mm3, {kind['mass_g']:.4g} g "
            f"at {kind['density_kg_m3']:.0f} kg/m3, friction {kind['friction']:g}",
            f"    {_losses(kind)}",
        ]
        for number, pose in enumerate(kind["poses"]):
            fate = "rolls" if pose["rolls"] else f"tips at {pose['tipping_deg']:.1f} deg"
            top = "" if pose["flat_top"] else ", no level top"
            top += "" if number in kind["playable"] else " (not played)"
            lines.append(f"    pose {number} {pose['name']}: {pose['height_mm']:.4g} mm high, {fate}{top}")
        if kind["shape"] in ("mesh", "outline"):
            lines.append(f"    its collision shape is off by {kind['parts_error']:.2%} of its volume")
        lines += [f"    note: {note}" for note in kind["notes"]]
    lines.append(f"The table: friction {fields['table']['friction']:g}, {_losses(fields['table'])}.")
    lines += [f"note: {note}" for note in fields["notes"]]
    lines.append(f"Pieces in all: {fields['total']}.")
    return "\n".join(lines)


def _losses(item: dict[str, Any]) -> str:
    mark = dict.fromkeys(item["assumed"], " (assumed)")
    return (
        f"restitution {item['restitution']:g}{mark.get('restitution', '')}, "
        f"rolling resistance {item['rolling_resistance_mm']:g} mm{mark.get('rolling_resistance_mm', '')}"
    )
