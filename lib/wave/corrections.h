/* Where the plain geometry of the finite volumes would serve badly: at a sheet's edge, where it is
 * inaccurate, and in slivers of cells, where it is unstable. */
#ifndef TW_WAVE_CORRECTIONS_H
#define TW_WAVE_CORRECTIONS_H

#include "wave/voxels.h"

tw_status tw_correct_voxels(tw_voxels *voxels, tw_error *error);

#endif
