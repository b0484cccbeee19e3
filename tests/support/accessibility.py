"""The accessibility check that every screen must pass."""

from axe_playwright_python.base import AXE_SCRIPT

RUN_AXE = """async (options) => {
    // The sticky bar covers a different row at each scroll position; at the end of the page it covers none.
    if (document.querySelector(".bulk-bar")?.checkVisibility()) scrollTo(0, document.body.scrollHeight);
    const { violations } = await axe.run(document, { resultTypes: ["violations"], ...options });
    return violations.flatMap((rule) => rule.nodes.map(
        (node) => `${rule.id}: ${node.html.slice(0, 160)}\n${node.failureSummary}`
    ));
}"""
WCAG_22_AA = {"runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa"]}
# Only colours differ between the themes.
COLOUR_RULES = {"runOnly": ["color-contrast", "link-in-text-block"]}
PHONE = {"width": 375, "height": 800}

FIND_OVERFLOW = """() => {
    const { clientWidth, scrollWidth } = document.documentElement;
    if (scrollWidth <= clientWidth) return [];
    const culprits = [...document.body.querySelectorAll(":not(.table *)")]
        .filter((element) => element.getBoundingClientRect().right > clientWidth + 1)
        .slice(0, 3)
        .map((element) => element.outerHTML.slice(0, 120));
    return [`the page is ${scrollWidth} px wide: ${culprits.join(" | ")}`];
}"""


def assert_accessible(page):
    """No WCAG 2.2 AA violation that axe can find, light or dark, and no sideways scrolling at 375 px."""
    # Unlike a script tag, evaluate leaves the page's content security policy in force.
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE_SCRIPT)
    viewport = page.viewport_size
    problems = []
    for scheme, rules in (("dark", COLOUR_RULES), ("light", WCAG_22_AA)):
        page.emulate_media(color_scheme=scheme)
        problems += [f"[{scheme}] {problem}" for problem in page.evaluate(RUN_AXE, rules)]
    page.set_viewport_size(PHONE)
    problems += [f"[375 px] {problem}" for problem in page.evaluate(FIND_OVERFLOW)]
    page.set_viewport_size(viewport)
    if problems:
        raise AssertionError(f"{page.url} is not accessible:\n" + "\n".join(problems))
