"""The focused field and window, through AT-SPI, the accessibility bus."""
