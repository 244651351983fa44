/* What one doorway lets through.
 *
 * A door has two ways through it. The air way is a strip on the latch side, min(W, 2W sin(angle /
 * 2)) wide. The leaf way is the whole opening's price times the leaf's tau, for the share of the
 * width that the strip leaves. No diffraction model holds for a slit, so below 9 cm the loss goes
 * in dB, linearly in the width, to that of the shut door. Proved in
 * tests/propagation/test_doorways.c. */
#ifndef TW_PROPAGATION_PATHS_DOOR_H
#define TW_PROPAGATION_PATHS_DOOR_H

#include "diffraction/shapes.h"
#include "scene/scene.h"

/* The share of its width that a door leaves open at an angle. */
double tw_door_open_share(double angle_deg);

/* In the bands of the source's model, and by its diffraction model. */
tw_spectrum tw_doorway_transmission(const tw_pose *pose, int doorway, const tw_rectangle *opening);

#endif
