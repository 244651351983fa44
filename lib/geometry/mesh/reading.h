/* What each triangle of a mesh was taken for. */
#ifndef TW_GEOMETRY_MESH_READING_H
#define TW_GEOMETRY_MESH_READING_H

#include <stdbool.h>

typedef enum tw_read_as {
    TW_READ_AS_NOTHING, /* it repeats another, or has no area */
    TW_READ_AS_SOLID,
    TW_READ_AS_BLOCK, /* a solid with the bulk of a room */
    TW_READ_AS_SOLID_WITH_HOLES,
    TW_READ_AS_ROOM,
    TW_READ_AS_SHEET,
    TW_READ_AS_COUNT
} tw_read_as;

typedef struct tw_face_reading {
    tw_read_as as;
    double thickness_m; /* of its solid, or 0 */
    bool may_be_room;   /* its solid is closed, and someone could be inside it */
} tw_face_reading;

#endif
