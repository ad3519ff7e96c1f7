"""Colours and materials, and the different words that a captioner and a person use for each."""

from typing import NamedTuple

from led_env.builtin.generated.tables import table, words


class Look(NamedTuple):
    """How a thing looks. In both lists of words, the earlier are the more usual."""

    captioned: tuple[str, ...]
    spoken: tuple[str, ...]


# name: the captioner's words | a person's words
_LOOKS = """
white: white | white, off white, light colored, cream, bright white, whitish
cream: white, beige, tan | cream, beige, tan, off white, light colored, white, ivory, pale yellow
tan: beige, tan, brown, white | tan, beige, light brown, brown, sand colored, khaki, taupe, brownish
brown: brown, tan, black | brown, dark brown, brownish, chocolate, dark, reddish brown
black: black, dark, gray | black, dark, dark gray, dark colored, charcoal, dark brown
gray: gray, white, grey, black | grey, gray, light grey, dark gray, silver, greyish, light colored
red: red, orange, brown | red, maroon, dark red, burgundy, reddish, crimson, rust colored
orange: orange, red, yellow | orange, rust, burnt orange, peach, reddish, coral
yellow: yellow, gold, white | yellow, gold, mustard, yellowish, pale yellow
green: green, blue, gray | green, olive, dark green, lime green, greenish, light green, mint
blue: blue, gray, black | blue, navy, light blue, dark blue, bluish, navy blue
teal: blue, green, turquoise | teal, turquoise, aqua, blue, blue green, green
purple: purple, pink, blue | purple, lavender, violet, plum, lilac
pink: pink, red, purple | pink, light pink, salmon, rose, magenta
gold: gold, ornate, yellow | gold, golden, brass, bronze, fancy, ornate, copper
striped: striped, black and white, white | striped, stripy, black and white, blue and white, lined
floral: floral, patterned, colorful | floral, flowery, patterned, flowered, paisley
oriental: red, ornate, colorful, oriental | oriental, red, persian, red and gold, patterned, ornate, multicolored
checked: checkered, black and white, plaid | checkered, black and white, plaid, checkerboard, diamond patterned
animal: zebra print, leopard print, patterned | zebra, animal print, leopard, cowhide, spotted, fur
colorful: colorful, patterned, blue | colorful, multicolored, bright, rainbow, geometric
leather: leather, brown leather, brown, black | brown, leather, brown leather, dark brown, dark, black leather
wicker: wicker, wooden, brown | wicker, brown, woven, rattan, tan, bamboo
oak: wooden, wood | wooden, wood, light wood, light brown, brown, tan, oak, pine
walnut: wooden, wood, black, brown | dark wood, brown, wooden, dark brown, wood, dark, mahogany, cherry
glass: glass, white, black | glass, clear, glass top, see through
steel: stainless steel, silver, metal | stainless steel, silver, metal, steel, grey, chrome
iron: black, metal, wrought iron | black, metal, iron, wrought iron, dark
marble: marble, white, granite | marble, white, white marble, grey and white, granite, light colored
granite: granite, marble, black | granite, dark, black, speckled, marble, brown
stone: stone, brick, concrete | stone, grey, rock, gray stone, slate, cobblestone
brick: brick, red brick, stone | brick, red brick, red, reddish
concrete: concrete, gray, cement | concrete, cement, grey, gray, paved
boards: hardwood, wooden, wood | wood, hardwood, wooden, light wood, brown, light brown, laminate, parquet
dark boards: hardwood, wooden, wood | dark wood, wood, hardwood, brown, dark brown, wooden, reddish wood
tile: tiled, tile, white tile, marble | tile, white tile, tiled, white, grey tile, light colored, linoleum
tan tile: tiled, tile, marble | tan tile, beige, tile, brown tile, tan, tiled, terracotta, stone
carpet: carpeted, carpet, white, beige | carpeted, beige, tan carpet, carpet, grey carpet, cream, light brown
"""

# What a thing of each finish may look like. A repeated look is more common.
_FINISHES = """
fabric: white, white, white, cream, cream, tan, tan, brown, black, gray, gray, gray, red, orange, yellow, green, blue,
    blue, teal, purple, pink, gold, striped, floral, checked, colorful
upholstery: white, white, cream, cream, tan, tan, leather, leather, brown, black, gray, gray, red, orange, yellow,
    green, blue, teal, purple, pink, striped, floral, wicker, oak
weave: cream, white, tan, gray, gray, brown, red, blue, green, black, oriental, oriental, striped, floral, animal,
    checked, colorful
wood: oak, oak, oak, walnut, walnut, walnut, white, white, white, black, black, gray, blue, green
tabletop: oak, oak, walnut, walnut, walnut, white, white, black, glass, glass, marble, steel, red
worktop: marble, marble, granite, granite, white, white, black, oak, gray, steel
appliance: white, white, steel, steel, black, black, gray, red
porcelain: white, white, white, white, white, cream, marble, black, glass
masonry: stone, stone, brick, marble, white, white, black, concrete, oak
metal: iron, iron, steel, gold, white, glass, oak
paint: white, white, black, black, gray, red, red, orange, yellow, green, blue, blue, teal, purple, pink, gold, colorful
leaves: green, green, green, green, red, white, pink, yellow, purple
wall: white, white, white, white, white, white, cream, cream, tan, gray, gray, blue, green, yellow, red, pink, oak,
    brick, stone, striped, floral
soft floor: carpet, carpet, carpet, boards, boards, dark boards, dark boards, gray, blue, red, green, floral
hard floor: boards, boards, boards, dark boards, dark boards, tile, tan tile, tan tile, marble, stone, checked, concrete
wet floor: tile, tile, tile, tan tile, tan tile, marble, marble, gray, black, checked, blue, boards
bare floor: concrete, concrete, gray, black, tile, blue
ground: stone, stone, brick, concrete, concrete, boards, tan tile
"""


LOOKS = {name: Look(*map(words, value.split("|"))) for name, value in table(_LOOKS)}
FINISHES = {finish: tuple(LOOKS[name] for name in words(value)) for finish, value in table(_FINISHES)}
