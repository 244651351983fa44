/* The single-number ratings of a partition. Every table that lists them all uses these columns and
 * cells, so that they are named and ordered alike. */
#ifndef TW_STUDY_COMMON_RATING_COLUMNS_H
#define TW_STUDY_COMMON_RATING_COLUMNS_H

#include "base/table.h"
#include "material/partition.h"

// clang-format off
#define TW_PARTITION_COLUMNS \
    TW_RATING_COLUMN("rw"), TW_RATING_COLUMN("c"), TW_RATING_COLUMN("ctr"), \
    TW_RATING_COLUMN("stc"), TW_RATING_COLUMN("oitc"), TW_TEXT_COLUMN("basis", TW_VALUE)

#define TW_PARTITION_CELLS(partition) \
    tw_number((partition)->ratings.value[TW_RW]), tw_number((partition)->ratings.value[TW_C]), \
    tw_number((partition)->ratings.value[TW_CTR]), tw_number((partition)->ratings.value[TW_STC]), \
    tw_number((partition)->ratings.value[TW_OITC]), tw_text(tw_partition_basis(partition))
// clang-format on

#endif
