/* libthruwall: how a wall, door or doorway should sound. This header brings in all the others.
 *
 * Units are metres, seconds, degrees and dB; z is up. A loss is positive dB relative to the same
 * source in free field.
 *
 * Arguments come in one order: handles, inputs, outputs, the error. No pointer may be NULL unless
 * its function says so, and none is kept after the call unless its function says so. A function
 * that fails sets the handle that it would have made to NULL, and leaves its other outputs alone.
 *
 * A struct is opaque or begins with its size, so that it can grow: start from its defaults
 * function. The fields that an older program lacks take their defaults. A field that a later
 * version adds will default to 0, and an older library refuses it only if it has been changed.
 * Enums may gain values. */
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
