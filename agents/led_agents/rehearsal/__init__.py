"""What to expect of an Observer, learned by questioning a private scripted one. `ActiveLocator` is built on it."""
