"""What a network can work out about a house before it has any weights: where each word is seen, and the graph's shape.

The matcher and compact LED-Bert both read these. All of them grow in proportion to the number of nodes.
"""
