#include "dsp/fdn_shelves.h"

#include "dsp/samples.h"

static void pass_shelf(tw_fdn_shelf *s, double *restrict values)
{
    for (int i = 0; i < TW_FDN_LINES; i++) {
        double in = values[i], out = s->b0[i] * in + s->state[0][i];
        s->state[0][i] = s->b1[i] * in - s->a1[i] * out + s->state[1][i];
        s->state[1][i] = s->b2[i] * in - s->a2[i] * out;
        values[i] = out;
    }
}

void tw_shelve(tw_fdn_shelves *shelves, tw_fdn_run *run, size_t frames)
{
    for (size_t frame = 0; frame < frames; frame++) {
        double values[TW_FDN_LINES];
        for (int i = 0; i < TW_FDN_LINES; i++)
            values[i] = shelves->gain[i] * run->lines[i][frame];
        for (int i = 0; i < shelves->count; i++)
            pass_shelf(&shelves->items[i], values);
        for (int i = 0; i < TW_FDN_LINES; i++)
            run->lines[i][frame] = (float)values[i];
    }
    for (tw_fdn_shelf *s = shelves->items; s < shelves->items + shelves->count; s++)
        for (int i = 0; i < TW_FDN_LINES; i++) {
            s->state[0][i] = tw_flush(s->state[0][i]);
            s->state[1][i] = tw_flush(s->state[1][i]);
        }
}
