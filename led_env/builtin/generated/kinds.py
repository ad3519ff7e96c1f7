"""Kinds of room, and kinds of building."""

from typing import NamedTuple

from led_env.builtin.generated.looks import FINISHES, Look
from led_env.builtin.generated.tables import table, words


class RoomKind(NamedTuple):
    """`access` is "passage", "open" (it may lack walls), "closed", "inner" (off another room) or "outdoor"."""

    names: tuple[str, ...]  # the most usual first
    access: str
    area: float  # typical, in square metres
    floors: tuple[Look, ...]
    always: tuple[str, ...]
    sometimes: tuple[str, ...]


class BuildingKind(NamedTuple):
    share: float
    room_area: float  # square metres above which a space is usually divided
    rooms: dict[str, float]  # how common each kind is


# names: access, area, floor | what it always has | what it may have. A star marks a thing of which there are several.
_ROOMS = """
hallway/hall/corridor/passage: passage, 10, hard floor | door | painting, painting, runner, console table, bench, plant,
    mirror, photographs, statue, window, railing, sconce, chair, archway, cabinet, light fixture, exit sign
staircase/stairs/stairwell/landing: passage, 9, soft floor | stairs | painting, window, chandelier, plant, photographs
entryway/foyer/entrance/entry hall: open, 12, hard floor | front door | mat, rug, console table, bench, mirror, plant,
    coat rack, chandelier, shoe rack, umbrella stand, table, statue, grandfather clock, double doors, pillar*, urn
bedroom/bed room/master bedroom/guest room: closed, 20, soft floor | bed, window | dresser, nightstand, armchair, rug,
    tv, bench, desk, wardrobe, curtains, painting, mirror, ceiling fan, chaise lounge, chest, dressing table, couch,
    fireplace, floor lamp, glass door, ottoman, chair
bedroom/kids room/child's bedroom: closed, 14, soft floor | twin bed, window | bunk bed, twin bed, toys, desk, dresser,
    teddy bear, poster, rug, shelves, bean bag, toy box, dollhouse, guitar, curtains, daybed, canopy bed
nursery/baby room: closed, 11, soft floor | crib | changing table, rocking chair, toys, dresser, rug, cradle, playpen
bathroom/bath room/restroom/master bath: inner, 9, wet floor | sink, toilet | bathtub, shower, shower, double sink,
    vanity, bath mat, towel rack, window, bidet, clawfoot tub, shower curtain, basket, scale, stool, robe, counter
bathroom/toilet/powder room/half bath: inner, 4, wet floor | toilet | sink, toilet paper, trash can, painting, towels
closet/walk in closet/dressing room: inner, 5, soft floor | shelves | clothes rack, clothes, shoes, dresser, mirror,
    ottoman, bags, hats, suitcase, safe, wardrobe
living room/family room/sitting room/lounge/den: open, 32, hard floor | couch, coffee table | armchair*, armchair, rug,
    rug, fireplace, tv, sectional, piano, bookshelf, floor lamp, plant, painting, window, curtains, tv stand, recliner,
    large windows, ottoman, ceiling fan, beams, glass door, console table, chandelier, aquarium
sitting area/lounge/seating area/sunroom: open, 16, hard floor | armchair* | side table, couch, rug, plant, window seat,
    coffee table, large windows, rocking chair, chess table, floor lamp, telescope, chaise lounge, skylight
kitchen/kitchen area: open, 22, hard floor | counter, stove, refrigerator, sink | island, island, dishwasher, window,
    cabinet*, range hood, table, pendant lights, breakfast bar, pot rack, trash can, mat, toaster, high chair
dining room/dining area/breakfast nook: open, 20, hard floor | dining table | chandelier, rug, sideboard, painting,
    china cabinet, window, curtains, mirror, plant, glass door, fireplace, cart, clock
office/study/home office: closed, 14, soft floor | desk | bookshelf, armchair, filing cabinet, printer, couch, rug,
    window, plant, map, globe, certificates, whiteboard, blinds, chair*, trash can, safe, typewriter
laundry room/laundry/utility room: inner, 7, wet floor | washer, dryer | sink, basket, ironing board, shelves, counter,
    drying rack, water heater, vacuum cleaner, mop, cabinet*
pantry/storage room/storeroom: inner, 6, bare floor | shelves | box*, jars, freezer, ladder, crate, bucket, mop,
    paint cans, bottles, fuse box, cart, suitcase
garage/carport: closed, 36, bare floor | garage door | car, car, bicycle, workbench, tools, shelves, lawn mower, box*,
    motorcycle, ladder, boat, freezer, truck, surfboard, golf clubs, golf cart, trash can, stroller
gym/exercise room/workout room/fitness center: closed, 30, bare floor | treadmill, weights | exercise bike, elliptical,
    mirror, yoga mat, weight bench, exercise ball, rowing machine, punching bag, tv, exercise equipment, water cooler
game room/rec room/playroom: open, 32, soft floor | pool table | bar, couch, foosball table, dartboard, tv, jukebox,
    ping pong table, arcade machine, card table, pinball machine, neon sign, air hockey table, slot machine, deer head
theater/home theater/movie room/cinema: closed, 30, soft floor | screen, theater seats | recliner*, projector, speaker*,
    curtains, poster, sconce, couch, ottoman
library/reading room: closed, 30, soft floor | bookshelf* | table, armchair*, desk, ladder, globe, rug, fireplace, cart,
    floor lamp, magazine rack, computer, statue
wine cellar/cellar/wine room: inner, 12, ground | wine rack | barrel*, table, bottles, archway, crate, wine cooler
music room/studio/rehearsal room: closed, 22, soft floor | piano | drum set, guitar, cello, music stand, harp, speaker*,
    keyboard, microphone, couch, record player, rug
spa/sauna/treatment room: closed, 16, wet floor | massage table | hot tub, towels, bench, candles, bamboo, shower,
    lounge chair*, robe, sink, barber chair, room divider
patio/porch/deck/terrace: outdoor, 28, ground | patio table | lounge chair*, grill, umbrella, couch, plant, pillar*,
    fire pit, railing, glass door, hot tub, bench, swing, awning, planter, hammock, pizza oven, lanterns, tree
balcony/deck/terrace/veranda: outdoor, 10, ground | railing, glass door | chair*, cafe table, plant, tree, lounge chair
garden/yard/backyard/courtyard: outdoor, 55, ground | grass, tree | bushes, fountain, bench, fence, gate, statue, pond,
    gazebo, planter, palm tree, bird bath, slide, trampoline, wheelbarrow, vines, boulder, well, sandbox, cactus
pool area/pool/pool deck: outdoor, 60, ground | pool | hot tub, lounge chair*, palm tree, fence, life ring, bar, bushes
lobby/reception/entrance hall/atrium: open, 50, hard floor | reception desk | couch, armchair*, plant, elevator, logo,
    revolving door, pillar*, coffee table, turnstile, fountain, chandelier, cash machine, brochures, glass door, statue,
    information desk, escalator, kiosk, cart, rug, flag, pigeonholes
office/open plan office/work area/workspace: open, 55, soft floor | desk* | cubicle*, printer, whiteboard, plant,
    pillar, filing cabinet, water cooler, standing desk, large windows, bulletin board, recycling bin, shredder,
    bean bag, pipes
meeting room/conference room/boardroom: closed, 24, soft floor | conference table | whiteboard, tv, projector, screen,
    large windows, plant, clock, blinds, sideboard, easel, map, flag
break room/kitchenette/staff room: open, 18, hard floor | counter, table | refrigerator, vending machine, sink, couch,
    water cooler, coffee maker, bulletin board, recycling bin, dishwasher, foosball table, ice machine
copy room/print room/mail room: inner, 8, soft floor | printer | shelves, pigeonholes, shredder, box*, papers, scanner
server room/machine room/boiler room: inner, 12, bare floor | pipes | server rack*, air conditioner, fuse box, furnace,
    generator, water heater, fire extinguisher, ladder
restroom/bathroom/washroom/toilets: inner, 12, wet floor | toilet stall*, sink* | urinal*, hand dryer, trash can, soap
locker room/changing room/cloakroom: closed, 16, wet floor | lockers, bench | shower, coat hooks, mirror, towels, scale,
    helmets, changing booth
waiting room/waiting area: open, 24, hard floor | chair* | magazine rack, aquarium, plant, tv, water cooler, poster,
    ticket counter, wheelchair, departure board, vending machine, defibrillator, toys, drinking fountain
classroom/lecture room/seminar room: closed, 45, hard floor | school desk*, chair* | chalkboard, whiteboard, podium,
    map, projector, globe, cubbies, bookshelf, clock, poster, skeleton, flag, easel
laboratory/lab: closed, 35, bare floor | lab bench* | microscope, fume hood, sink, stool*, test tubes, refrigerator,
    computer, whiteboard, 3d printer, first aid kit, machine
workshop/studio/craft room: closed, 35, bare floor | workbench | tools, lathe, drill press, table saw, toolbox, easel,
    kiln, loom, sewing machine, mannequin, drafting table, paint cans, sewing table, tripod, stool*
warehouse/loading dock/stockroom: open, 80, bare floor | shelves*, box* | forklift, crate*, garage door, conveyor belt,
    cart, traffic cone, barrel*, ladder, truck, tractor
ward/exam room/patient room: closed, 18, bare floor | hospital bed | curtains, sink, wheelchair, computer, cart, scale,
    dentist chair, cabinet, stool, machine
restaurant/cafe/cafeteria/canteen: open, 60, hard floor | cafe table*, chair* | booth*, bar, serving counter,
    menu board, cash register, pendant lights, plant, buffet table, wine rack, coffee maker, display case, mural, tray
bar/pub/lounge: open, 35, hard floor | bar | booth, cafe table*, neon sign, bottles, barrel, tv, couch, stage, piano
banquet hall/ballroom/hall/event room: open, 110, soft floor | table*, chair* | stage, chandelier, dance floor, podium,
    pillar*, piano, buffet table, fireplace, curtains, double doors, beams, folding chair*, speaker*, tapestry, throne
church/chapel/sanctuary: open, 100, hard floor | pew*, altar | cross, stained glass window, organ, pulpit, candles,
    font, statue, pillar*, dome, archway, runner, confessional, painting, flowers
auditorium/lecture hall/theater: closed, 100, soft floor | theater seats, stage | podium, screen, curtains, spotlights,
    piano, speaker*, exit sign, railing
gallery/museum/exhibition room: open, 50, hard floor | painting* | statue, display case*, bench, pedestal*, tapestry,
    suit of armor, model ship, skeleton, mask, spotlights, urn, mural, skylight, sign
shop/store/gift shop/showroom: open, 45, hard floor | shelves*, checkout counter | clothes rack*, mannequin, table,
    display case, changing booth, mirror, basket, shoes, hats, sign, toys, books
sports hall/gymnasium/court: closed, 120, hard floor | basketball hoop | bleachers, scoreboard, yoga mat*, bench,
    climbing wall, boxing ring, trampoline, trophy case, ping pong table
"""

# kind: share, room area | rooms, by their first names, each with how common it is. Rooms of one name share that.
_BUILDINGS = """
home: 12, 30 | bedroom 8, bathroom 8, closet 2, living room 4, sitting area 1.5, kitchen 2.5, dining room 2.5, office 1,
    entryway 1.5, hallway 2, laundry room 1, pantry 0.5, garage 0.6, gym 0.5, game room 0.7, theater 0.5, library 0.3,
    wine cellar 0.3, music room 0.2, spa 0.2, nursery 0.3, patio 3, balcony 2, garden 2, pool area 2, bar 0.3
offices: 2.5, 45 | office 8, meeting room 3, break room 2, lobby 2, copy room 1, server room 1, restroom 2, pantry 1,
    sitting area 2, hallway 1, laboratory 0.7, workshop 0.7, warehouse 0.5, locker room 0.5, restaurant 0.5, balcony 0.5
hotel: 2, 45 | bedroom 8, bathroom 6, lobby 2, restaurant 2, bar 1.5, sitting area 2, spa 2, gym 1, meeting room 1,
    banquet hall 1, pool area 1, patio 1.5, balcony 1, shop 0.5, laundry room 0.5, locker room 0.5, kitchen 0.5
school or clinic: 1.5, 55 | classroom 4, laboratory 2, library 2, office 2, ward 3, waiting room 2, restroom 2, lobby 1,
    locker room 1, sports hall 1, auditorium 1, restaurant 1, music room 1, workshop 1, pantry 1, garden 1
hall: 1.5, 110 | banquet hall 3, church 2, gallery 4, lobby 2, auditorium 1, shop 1.5, restaurant 1, restroom 1.5,
    library 1, entryway 1, sitting area 1, office 0.5, garden 1, patio 1, warehouse 0.5, wine cellar 0.5
"""


def _room(names: str, value: str) -> RoomKind:
    (access, area, floor), always, sometimes = map(words, value.split("|"))
    return RoomKind(words(names, "/"), access, float(area), FINISHES[floor], always, sometimes)


def _building(value: str) -> BuildingKind:
    (share, area), rooms = map(words, value.split("|"))
    shares = {name: float(number) for name, number in (room.rsplit(" ", 1) for room in rooms)}
    return BuildingKind(float(share), float(area), shares)


ROOM_KINDS = [_room(names, value) for names, value in table(_ROOMS)]
HALLWAY, STAIRCASE = ROOM_KINDS[:2]
BUILDINGS = {name: _building(value) for name, value in table(_BUILDINGS)}
