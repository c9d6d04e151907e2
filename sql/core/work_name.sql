-- One row per pattern by which an agency's name for work tells its class. Where several match, the first counts:
-- "patch and overlay" is an overlay, and "shoulder overlay" is off the lane.
--
--   precedence: Order in which the patterns are tried
--   pattern: Regular expression that is looked for in the name
--   work_class: rebuild, overlay, skin, sealing, patching, concrete repair or off lane
with words (precedence, work_class, any_of) as (
    values
    (1, 'off lane', ['^(shoulder|sidewalk|curb|guard.?rail|culvert|ditch)s?( \w+)?$', 'shoulders? only']),
    (2, 'concrete repair', ['(slab|panel|joint|spall|punch.?out|concrete|pcc)s?.(repair|replace|patch)']),
    (3, 'patching', ['^(mill|overlay|paver|asphalt|hma|spot|skin)( and| &)?.patch(es|ing)?$']),
    (4, 'rebuild', ['re.?construct', 'rebuil', 'new.(construction|pavement)', 'reclam', '\bfdr\b', 'rubbli[sz]']),
    (5, 'skin', ['micro.?(re)?surfac']),
    (6, 'overlay', ['overlay', 'inlay', 'resurfac', '(\b|_|re)pav(e|ed|ing)(\b|_)', 'mill.*fill', 'white.?topping']),
    (7, 'overlay', ['in.place.recycl', '\b(cir|hir|thinlay)\b']),
    (8, 'skin', ['(chip|fog|sand|cape|scrub).?seal', 'slurry', 'seal.?coat', 'surface.(treatment|dressing)']),
    (9, 'skin', ['rejuvenat', 'diamond.grind', '^grinding$', 'grooving', 'bonded.wearing', 'nova.?chip']),
    (10, 'concrete repair', ['dowel', 'slab.?jack', '(under|sub).?seal', '\bcpr\b']),
    (11, 'patching', ['patch', 'pot.?hole', 'dig.?out', 'base.repair']),
    (12, 'sealing', ['(crack|joint)s?.?(re)?(seal|fill)', 'route?.(and|&).seal', '^sealing$']),
    (13, 'off lane', ['strip(e|ing)', 'marking', 'rumble', 'shoulder', 'guard.?rail', 'sidewalk', 'curb', 'culvert']),
    (14, 'off lane', ['drain', 'ditch', 'mowing', 'sweeping', 'lighting', '\bsign(s|age|ing|als?)?\b'])
)

select precedence, '(?i)' || array_to_string(any_of, '|') as pattern, work_class from words
