"""The colours of every picture."""

NIGHT = "#11171a"
FELT, FELT_LIGHT, FELT_EVEN = "#0f4a3a", "#1f7a5c", "#18664d"
WOOD, WOOD_LIGHT = "#3a2519", "#6b4529"
PLATE, PLATE_EDGE = "#182125", "#3a484e"
SHADE, FAINT = "#00180f42", "#ffffff22"
CREAM, MUTED, SAGE = "#f6f1e3", "#a3b3b5", "#b9dccb"
GOLD, GAIN, LOSS = "#f4c456", "#7fe0a8", "#ff9a8d"

PAPER, WILD_PAPER, PAPER_EDGE = "#fffdf7", "#ffeeb5", "#b5b0a2"
INK, RED = "#1b2027", "#cf2437"
BACK, BACK_LIGHT = "#25477d", "#7d9fd4"
SKIN, BRASS = "#f6d7b5", "#dfa52e"
