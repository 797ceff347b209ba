"""The browser table. Pictures are drawn here and sent as SVG, so the page knows no rules."""
