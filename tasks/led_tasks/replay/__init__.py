"""An episode round by round: in the terminal, as pictures, and as a web page."""
