"""Draws times as an SVG bar chart."""

from html import escape

ROW, LABELS, BARS = 22, 190, 440


def draw_bars(groups: dict[str, dict[str, float]]) -> str:
    """A heading for each group, and a bar for each of its times, all on one scale. pkgbuild's bars stand out."""
    longest = max(seconds for group in groups.values() for seconds in group.values())
    shapes = []
    y = ROW
    for heading, group in groups.items():
        shapes.append(f'<text x="10" y="{y}" font-weight="bold">{escape(heading.capitalize())}</text>')
        for label, seconds in group.items():
            y += ROW
            width = max(1.0, BARS * seconds / longest)
            colour = "#1a7f37" if label.startswith("pkgbuild") else "#8c959f"
            shapes += [
                f'<text x="{LABELS - 8}" y="{y}" text-anchor="end">{escape(label)}</text>',
                f'<rect x="{LABELS}" y="{y - 13}" width="{width:.0f}" height="16" fill="{colour}"/>',
                f'<text x="{LABELS + width + 6:.0f}" y="{y}">{seconds:.3g} s</text>',
            ]
        y += ROW * 3 // 2
    size = f'width="{LABELS + BARS + 60}" height="{y - ROW}"'
    head = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" font-size="13">'
    return "\n".join([head, f'<rect {size} fill="white"/>', *shapes, "</svg>\n"])
