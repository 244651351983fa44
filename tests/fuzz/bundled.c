/* Stands in for the built-in scenes and materials. Every case that loads a scene reads all the
 * materials first, and the real ones would take nearly all of its time. */
#include "base/bundled.h"

#define MATERIALS                                                                                  \
    "name,thickness_mm,slope_db,250,500,1000\n"                                                    \
    "glass_6mm,6,4,24,30,33\n"

#define SCENE                                                                                      \
    "thruwall: 1\n"                                                                                \
    "sources: [{name: radio, position: [0, 0, 0.5]}]\n"                                            \
    "solids: [{name: case, material: glass_6mm, box: {min: [-1, -1, 0], max: [0.5, 1, 1]}}]\n"     \
    "listeners: [{name: armchair, position: [2, 0.5, 1]}]\n"

const tw_bundled_file tw_bundled_files[] = {
    {"reference/materials/small.csv", MATERIALS, sizeof MATERIALS - 1},
    {"scenes/small.yaml", SCENE, sizeof SCENE - 1},
    {0}};
