/* The insertion loss of one doorway (a portal), as diffraction through a rectangular aperture.
 *
 * A door that is ajar lets sound by in two ways, which add as energy. Seen from above:
 *
 *            hinge                          latch
 *     wall =====o                   :<- gap ->===== wall       gap = min(W, 2 W sin(angle / 2))
 *               |` .  angle
 *               |    ` .  leaf
 *               |<----------- W ------------>|
 *
 * The gap is an aperture of its own on the latch side. The leaf passes the whole aperture's
 * transmission times that of its material, for the share of the width that the gap leaves. No
 * diffraction model holds for a slit, so below 9 cm the loss is interpolated in dB, linearly in the
 * width, to that of the shut door. Tested in tests/propagation/test_doorways.c. */
#ifndef TW_PROPAGATION_PATHS_DOORWAY_H
#define TW_PROPAGATION_PATHS_DOORWAY_H

#include "diffraction/shapes.h"
#include "scene/scene.h"

#define TW_NARROWEST_STRIP_M 0.09

/* A doorway as the diffraction models see it, for sound that comes from a point on one `side`
 * (TW_BEHIND or TW_AHEAD) and goes to a point on the other. */
tw_rectangle tw_doorway_aperture(const tw_doorway *doorway, int side, tw_vec3 from, tw_vec3 to);

/* Relative to free field between those two points. It is in the bands of the source's model, by its
 * diffraction model, and with the door as the pose has it. In `capped`, the loss of each opening
 * stops at `doorway_cap_db`. */
void tw_doorway_transmission(const tw_pose *pose, int index, const tw_rectangle *aperture,
                             tw_spectrum *capped, tw_spectrum *uncapped);

/* The share of its width that a door leaves open at an angle. */
double tw_door_open_share(double angle_deg);

#endif
