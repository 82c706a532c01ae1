"""What each operation computes, in the order in which to learn them. Starters quote these texts."""

from refimpl.oracle.formulas import forest, rf2, scrf, structured

CHAPTERS = {
    "forest": forest.FORMULAS,
    "SCRF": scrf.FORMULAS,
    "structured": structured.FORMULAS,
    "(RF)²": rf2.FORMULAS,
}
FORMULAS = {name: text for chapter in CHAPTERS.values() for name, text in chapter.items()}
