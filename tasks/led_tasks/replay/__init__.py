"""Episodes round by round: in the terminal, as pictures, as a web page, and in a report."""
