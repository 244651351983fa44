/* Typed values from YAML, with errors that give the line and column. Each `tw_field_` reads one key
 * of a map, and leaves the result as it is if the key is absent. */
#ifndef TW_IO_FIELDS_H
#define TW_IO_FIELDS_H

#include "base/vec3.h"
#include "io/words.h"
#include "io/yaml.h"

/* Fails unless `node` is a map with only known keys, and has the first `required` of them. `what`
 * is the thing that it describes: "a solid". */
tw_status tw_expect_map(const tw_node *node, const char *what, const char *const *keys,
                        size_t required, tw_error *error);

/* `name` is what the value is called in a message. Both limits are allowed. */
tw_status tw_node_number(const tw_node *node, const char *name, double low, double high,
                         double *number, tw_error *error);
tw_status tw_node_text(const tw_node *node, const char *name, const char **text, tw_error *error);
tw_status tw_node_point(const tw_node *node, const char *name, double max_coordinate,
                        tw_vec3 *point, tw_error *error);

tw_status tw_field_number(const tw_node *map, const char *key, double low, double high,
                          double *number, tw_error *error);
tw_status tw_field_integer(const tw_node *map, const char *key, int low, int high, int *integer,
                           tw_error *error);
tw_status tw_field_flag(const tw_node *map, const char *key, bool *flag, tw_error *error);
tw_status tw_field_text(const tw_node *map, const char *key, const char **text, tw_error *error);
tw_status tw_field_choice(const tw_node *map, const char *key, const char *const *choices,
                          int *choice, tw_error *error);

/* An absent list is an empty one. */
tw_status tw_field_list(const tw_node *map, const char *key, size_t max_count, const tw_node **list,
                        tw_error *error);

#endif
