/* A result as one HTML page that needs no other file, to send to a client or to print: the verdict
 * first, then the plots, the tables, and how it was made. */
#ifndef TW_REPORT_HTML_H
#define TW_REPORT_HTML_H

#include "base/figure.h"
#include "base/run.h"
#include "base/store.h"
#include "io/outfolder.h"

typedef struct tw_page_picture {
    const char *title, *base64; /* of SVG */
} tw_page_picture;

/* Starts with its three texts, and ends with tw_page_free. */
typedef struct tw_page {
    const char *title, *method, *command_line;
    TW_ARRAY(tw_page_picture) pictures;
    TW_ARRAY(const char *) warnings;
    bool lost_a_warning;
    tw_arena arena;
} tw_page;

void tw_page_free(tw_page *page);

/* An empty figure adds nothing. */
tw_status tw_page_add_figure(tw_page *page, const tw_figure *figure, tw_error *error);
void tw_page_add_warning(tw_page *page, const char *message);

/* The paths in a table named `audio` become <audio> controls, which link to the files and do not
 * embed them. */
tw_status tw_save_page(tw_page *page, const tw_store *result, const char *path, tw_run *run,
                       tw_error *error);

/* The same into a folder of results, with links that hold once that is committed. */
tw_status tw_stage_page(tw_page *page, const tw_store *result, tw_staged_file file,
                        tw_error *error);

#endif
