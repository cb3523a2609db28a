"""Online LDA inside each story."""
