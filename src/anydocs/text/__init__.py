"""Pure functions over text: pages, sections, passages, anchors, links and words."""
