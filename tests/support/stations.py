"""Three model-written files, from which a table can be filled in with no model."""

MEGAWATTS = {"Orrin Sound": 18, "Brannock Bank": 896, "Tessaly": 300}


def stations_in(parent):
    (folder := parent / "stations").mkdir()
    for name, capacity in MEGAWATTS.items():
        (folder / f"{name}.md").write_text(f"{name} has a capacity of {capacity} megawatts.\n")
    return folder
