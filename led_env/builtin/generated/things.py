"""The things that stand in generated buildings."""

from typing import NamedTuple

from led_env.builtin.generated.looks import FINISHES, Look
from led_env.builtin.generated.tables import table, words


class Thing(NamedTuple):
    """A kind of thing.

    `place` is "wall" or "tall" for one that stands against a wall, "free" for one that stands anywhere,
    "flat" for one that is walked on, "hung", "ceiling", or "small" for one that lies on other things.
    """

    names: tuple[str, ...]  # the most usual first
    place: str
    radius: float  # metres
    looks: tuple[Look, ...]
    mistaken_for: str


# place, radius, finish: things, each with its other names. A captioner may mistake any of them for the line's first.
_THINGS = """
wall 1.1 fabric: bed/double bed/king size bed/queen bed, bunk bed/bunks, twin bed/single bed/small bed,
    canopy bed/four poster bed, daybed/futon, hospital bed/gurney, massage table/massage bed/treatment table
wall 0.6 wood: crib/cot/baby bed, changing table, cradle/bassinet, playpen
free 1.0 upholstery: couch/sofa/loveseat, sectional/couch/sofa/L shaped couch, chaise lounge/lounger/chaise,
    booth/banquette, theater seats/recliners/rows of seats, window seat
free 0.5 upholstery: chair/seat, armchair/chair/easy chair/accent chair, recliner/chair, rocking chair/rocker,
    office chair/desk chair/swivel chair, lounge chair/sun lounger/deck chair, bean bag/beanbag chair, high chair,
    wheelchair, barber chair/salon chair, throne, folding chair, dentist chair, hammock, swing
free 0.35 upholstery: stool/bar stool/barstool, ottoman/footstool/pouf/foot rest, dog bed/pet bed, floor cushion
free 0.7 wood: bench/seat, pew/church bench, picnic table, chest/trunk, bleachers/stands, luggage rack
free 0.8 tabletop: table, coffee table/table/low table, dining table/table/dining room table/kitchen table,
    conference table/table/meeting table, patio table/table, card table/poker table, workbench/work table,
    lab bench/work surface, buffet table/serving table, cafe table/bistro table, drafting table, chess table
wall 0.7 tabletop: desk/table/work desk/workstation, console table/table/hall table/side table,
    dressing table/vanity/makeup table, standing desk, school desk/desk, cubicle/partition, sewing table
wall 0.35 wood: nightstand/night stand/bedside table/end table, side table/end table/small table, plant stand,
    pedestal/plinth, shoe rack, magazine rack, umbrella stand
wall 0.7 wood: cabinet/cupboard, dresser/chest of drawers/drawers/bureau, sideboard/buffet/credenza,
    tv stand/entertainment center/media console, filing cabinet/file cabinet, vanity/sink cabinet, toy box, cubbies
tall 0.8 wood: shelves/shelf/shelving, bookshelf/bookcase/bookshelves/book shelf, wardrobe/armoire/closet,
    china cabinet/hutch, display case/glass case/showcase, lockers, wine rack/wine shelves, pigeonholes/mailboxes,
    clothes rack/hanging clothes, trophy case, grandfather clock/tall clock, room divider/folding screen, confessional
wall 1.1 worktop: counter/countertop/counter top/worktop, bar/bar counter, reception desk/front desk/counter,
    checkout counter/till, serving counter/salad bar, ticket counter/ticket desk, information desk/help desk
free 0.9 worktop: island/kitchen island/center island/counter, breakfast bar, butcher block, altar
tall 0.5 appliance: refrigerator/fridge, freezer, vending machine/snack machine, water cooler/water dispenser,
    water heater/boiler, server rack/servers, cash machine/atm, ice machine, furnace, fume hood, kiosk
wall 0.45 appliance: stove/oven/range/cooktop, dishwasher, wine cooler/mini fridge, grill/barbecue/bbq,
    wood stove/wood burner, pizza oven, kiln
wall 0.45 appliance: machine, washer/washing machine, dryer/tumble dryer, printer/copier/photocopier, shredder,
    radiator/heater, air conditioner, safe, drinking fountain/water fountain, jukebox, arcade machine/arcade game,
    pinball machine, slot machine, lathe, drill press, table saw, generator, 3d printer, turnstile, scanner
wall 0.45 porcelain: sink/basin/wash basin, double sink/two sinks/double vanity, toilet, bidet, urinal
wall 0.9 porcelain: bathtub/tub/bath tub/bath, hot tub/jacuzzi/spa/whirlpool, clawfoot tub/tub
tall 0.7 porcelain: shower/shower stall/walk in shower, toilet stall/stall, changing booth/fitting room
tall 0.8 masonry: fireplace/fire place/hearth/mantel, archway/arch, alcove/niche, climbing wall
free 0.5 masonry: pillar/column/post, statue/sculpture/bust/figure, fountain/water feature, fire pit/firepit,
    planter/flower bed/flower box, font, bird bath, well, sundial, boulder/rock, suit of armor, mannequin
free 0.9 paint: piano/grand piano, organ/pipe organ, harp, drum set/drums, keyboard/synthesizer, loom
free 1.1 paint: pool table/billiard table/snooker table, ping pong table/table tennis table, foosball table,
    air hockey table, trampoline, slide, sandbox, tent/teepee, train set
free 0.7 appliance: exercise equipment/gym equipment/workout machine, treadmill/running machine,
    exercise bike/stationary bike, elliptical/cross trainer, rowing machine, weight bench/bench press,
    weights/dumbbells/weight rack, punching bag
free 1.5 paint: car/vehicle, truck/van, boat/kayak/canoe, tractor, forklift, golf cart
free 0.55 paint: bicycle/bike, motorcycle/scooter, cart/trolley, stroller/pram, lawn mower, wheelbarrow, ladder,
    ironing board, easel, telescope, globe, rocking horse, dollhouse/doll house, tripod/camera, drying rack
free 0.5 wood: podium/lectern/stand, pulpit, music stand, barrel/keg/cask, crate/pallet, coat rack/coat stand/hat stand
free 2.0 paint: pool/swimming pool, pond, stage/platform, dance floor, boxing ring, conveyor belt
free 0.9 fabric: umbrella/parasol, awning/canopy, gazebo/pergola
wall 0.4 leaves: plant/potted plant/houseplant/fern, palm tree/palm, cactus, christmas tree, bamboo
free 0.9 leaves: tree, bushes/shrubs/hedge, grass/lawn, vines/ivy, vegetable patch
wall 0.3 paint: box/boxes, trash can/bin/garbage can/wastebasket, recycling bin, basket/hamper/laundry basket,
    suitcase/luggage, bucket, vacuum cleaner/vacuum, mop/broom, guitar, cello/violin, speaker/amplifier, toolbox,
    fire extinguisher, exercise ball/yoga ball, urn/large vase/pot, aquarium/fish tank, bird cage, traffic cone,
    surfboard/skis, golf clubs, firewood/logs, floor lamp/lamp/standing lamp
flat 1.0 weave: rug/area rug/carpet, runner/long rug/rug, mat/doormat/small rug, bath mat/rug, yoga mat/exercise mat
hung 0.6 paint: painting/picture/artwork/art, poster, photographs/photos/framed pictures, mural, tapestry/wall hanging,
    map, flag/banner, sign, clock/wall clock, cross/crucifix, deer head/antlers, mask, dartboard, wreath, calendar,
    certificates/diplomas, menu board/menu, exit sign, logo, neon sign, basketball hoop, scoreboard, life ring,
    first aid kit, defibrillator, fuse box/electrical panel, fire alarm, coat hooks/coats, tools, stained glass window
hung 0.7 appliance: tv/television/flat screen tv, screen/projector screen/movie screen, whiteboard/white board,
    chalkboard/blackboard, bulletin board/notice board/cork board, departure board, range hood/hood, hand dryer
hung 0.6 metal: mirror, towel rack/towel rail, sconce/wall light, pot rack
hung 0.8 fabric: curtains/drapes, blinds/shutters, shower curtain
hung 0.8 wood: window, door, double doors/french doors, front door/entrance door, garage door/roller door, gate
hung 0.9 metal: glass door/sliding door/sliding glass door, large windows/glass wall/wall of windows, elevator/lift,
    revolving door, railing/banister/handrail, fence, escalator
free 1.2 wood: stairs/staircase/steps/stairway
small 0.25 fabric: pillows/cushions/throw pillows, blanket/throw/quilt, comforter/bedspread/bedding/sheets/duvet,
    headboard, towels/towel, tablecloth/table cloth, clothes/shirts/jackets, shoes/boots, robe/bathrobe, hats, bags
small 0.2 paint: vase, lamp/table lamp, flowers/bouquet, candles/candlesticks, books/magazines, bowl/fruit bowl,
    plates/dishes/place settings, bottles/wine bottles, glasses/cups/mugs, toys, teddy bear/stuffed animals, dolls,
    phone/telephone, papers/folders/binders, trophies, figurines/ornaments, chess set/board games, tray, jars,
    pots and pans, soap/toiletries, toilet paper, brochures/leaflets, helmets, paint cans, model ship, skeleton
small 0.25 appliance: computer/monitor/pc, laptop, microwave, coffee maker/coffee machine/espresso machine,
    kettle/teapot, toaster, blender/mixer, cash register, microscope, sewing machine, record player/stereo/radio,
    microphone, typewriter, faucet/tap, scale, test tubes/beakers, game console
ceiling 0.5 metal: light fixture/ceiling light/light, chandelier, ceiling fan/fan, skylight, beams/wooden beams/rafters,
    pendant lights/hanging lights, projector, pipes/ducts, vent, dome/vaulted ceiling, spotlights, lanterns
"""

# What often lies on a thing, or stands right beside it. A star marks a thing of which there are several.
_COMPANIONS = """
bed, twin bed, canopy bed, daybed, bunk bed: pillows, comforter, blanket, headboard, nightstand
couch, sectional: pillows, blanket, side table, ottoman
dining table, patio table, cafe table: chair*, chair*, vase, tablecloth, plates
table, card table: chair*, flowers, tablecloth, candles
conference table: office chair*, chair*, phone
desk, standing desk, cubicle: office chair, computer, lamp, papers
coffee table, console table, sideboard: vase, books, flowers, tray
nightstand, side table, dresser: lamp, phone, mirror
island, bar, breakfast bar: stool*, bottles, bowl, sink
counter: cabinet*, microwave, coffee maker, kettle
sink, double sink, vanity: mirror, cabinet, towels, faucet
shelves, bookshelf: books, figurines, box
wardrobe, clothes rack: clothes, shoes
fireplace: painting, tv, candles, firewood
bathtub, shower: towels, bath mat, window
piano: bench, photographs
reception desk, checkout counter: computer, sign, phone
stairs: railing, railing, runner
pool: lounge chair*, umbrella
"""


def _things() -> dict[str, Thing]:
    things: dict[str, Thing] = {}
    for key, value in table(_THINGS):
        place, radius, finish = key.split()
        line = [words(names, "/") for names in words(value)]
        things |= {names[0]: Thing(names, place, float(radius), FINISHES[finish], line[0][0]) for names in line}
    return things


THINGS = _things()
COMPANIONS = {name: words(value) for names, value in table(_COMPANIONS) for name in words(names)}
