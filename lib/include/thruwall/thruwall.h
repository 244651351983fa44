/* libthruwall: how a wall, door or doorway should sound. This header brings in all the others.
 *
 * Units are metres, seconds, degrees and dB; z is up. A loss is positive dB relative to the same
 * source in free field. Structs are opaque or begin with their size, so that they can grow. */
#ifndef THRUWALL_THRUWALL_H
#define THRUWALL_THRUWALL_H

#include <thruwall/bands.h>
#include <thruwall/common.h>
#include <thruwall/detector.h>
#include <thruwall/diffraction.h>
#include <thruwall/material.h>
#include <thruwall/scene.h>
#include <thruwall/voices.h>

#endif
