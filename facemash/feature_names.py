"""The statistics of a picture, which `imaging.features` measures and `rating` learns from."""

# Stored statistics follow this order. After changing one, empty the table `looks` in a migration.
FAMILIES = {
    "colour": ("colourfulness", "saturation", "saturation_range", "hue_variety", "warmth"),
    "hue": ("red", "yellow", "green", "cyan", "blue", "magenta"),
    "light": ("brightness", "contrast", "shadows", "highlights", "misexposure", "haze"),
    "detail": ("fine", "small", "medium", "coarse", "sharpness", "crispness", "evenness"),
    "layout": ("width", "size", "bright_top", "blue_top", "plain_top", "level", "centred"),
}
FEATURES = tuple(name for family in FAMILIES.values() for name in family)
STORED_AS = "<f4"
