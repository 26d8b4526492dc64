"""Write docs/glossary.md from the app's own glossary: python docs/build_glossary.py."""

from pathlib import Path

from simlearn.results.glossary import SECTIONS

PAGE = Path(__file__).with_name("glossary.md")


def page() -> str:
    """The page's Markdown: a list of terms under each section's title."""
    lines = ["# Glossary"]
    for title, meanings in SECTIONS.items():
        lines += ["", f"## {title}", "", *(f"- **{term}**: {meaning}" for term, meaning in meanings.items())]
    return "\n".join(lines) + "\n"


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8", newline="\n")
