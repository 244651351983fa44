/* A stranger's program. It prints the loss of the booth's 6 mm glass at 1 kHz, which EN 12758
 * gives as 35 dB. */
#include <stdio.h>
#include <thruwall/thruwall.h>

int main(void)
{
    tw_error error;
    tw_scene *scene = NULL;
    tw_workspace *workspace = NULL;
    tw_trace_options options = tw_trace_defaults();
    options.listener = 5;
    double loss_db[6];

    tw_status status = tw_scene_open("booth", NULL, &scene, &error);
    if (status == TW_OK)
        status = tw_workspace_create(&workspace, &error);
    if (status == TW_OK)
        status = tw_trace(scene, workspace, &options, loss_db, 6, NULL, &error);
    if (status == TW_OK)
        printf("%s: %.1f dB\n", tw_scene_listener_name(scene, options.listener), loss_db[3]);
    else
        fprintf(stderr, "%s\n", error.message);

    tw_workspace_destroy(workspace);
    tw_scene_close(scene);
    return (int)status;
}
