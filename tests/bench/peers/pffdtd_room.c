/* pffdtd's side of tests/bench/bench_wave.c. Steps the box of room.txt with its CPU engine, writes
 * the listener's level in one octave to answer.txt, and prints the CPU seconds that a cell of air
 * takes for a step.
 *
 * The engine is spared all that it can be: its grid ends one cell beyond the walls, with no open
 * boundary; the walls have a real admittance and no filters; and it draws no progress bar. */
#include <fdtd_common.h>
#define print_progress(...) ((void)0)
#include <cpu_engine.h>

#include <complex.h>

#define PI 3.14159265358979323846

/* In cells. The first axis is contiguous in memory. */
typedef struct room {
    int size[3], source[3], listener[3];
    int steps;
    double admittance;
    double cycles_per_cell; /* at the middle of the octave */
} room;

static bool read_room(room *box)
{
    FILE *file = fopen("room.txt", "r");
    if (!file)
        return false;
    int fields = 0;
    for (int axis = 0; axis < 3; axis++)
        fields +=
            fscanf(file, "%d %d %d", &box->size[axis], &box->source[axis], &box->listener[axis]);
    fields += fscanf(file, "%d %lf %lf", &box->steps, &box->admittance, &box->cycles_per_cell);
    fclose(file);
    return fields == 12;
}

static void *zeros(int64_t count, size_t size)
{
    void *memory = calloc((size_t)count, size);
    if (!memory)
        abort();
    return memory;
}

static int64_t node_of(const struct SimData *sim, const int cell[3])
{
    return ((cell[2] + 1) * sim->Ny + cell[1] + 1) * sim->Nz + cell[0] + 1;
}

/* A bit for each neighbour in the air: up and then down each axis, from the slowest in memory. */
static void add_if_at_wall(struct SimData *sim, const room *box, const int cell[3])
{
    int open = 0, walls = 0;
    for (int link = 0; link < 6; link++) {
        int axis = 2 - link / 2;
        if (cell[axis] == (link % 2 ? 0 : box->size[axis] - 1))
            walls++;
        else
            open |= 1 << link;
    }
    if (walls == 0)
        return;
    int64_t node = node_of(sim, cell);
    sim->bn_mask[node / 8] |= (uint8_t)(1 << node % 8);
    sim->bn_ixyz[sim->Nb] = node;
    sim->adj_bn[sim->Nb] = (uint16_t)open;
    sim->ssaf_bnl[sim->Nb++] = (Real)walls;
}

static void build_walls(struct SimData *sim, const room *box)
{
    int64_t most = 2 * (sim->Nx * sim->Ny + sim->Ny * sim->Nz + sim->Nz * sim->Nx);
    sim->bn_mask = zeros(sim->Npts / 8 + 1, 1);
    sim->bn_ixyz = sim->bnl_ixyz = zeros(most, sizeof(int64_t));
    sim->adj_bn = zeros(most, sizeof(uint16_t));
    sim->ssaf_bnl = zeros(most, sizeof(Real));
    sim->mat_bnl = zeros(most, 1);
    sim->Mb = zeros(1, 1);
    sim->mat_beta = zeros(1, sizeof(Real));
    sim->mat_beta[0] = (Real)box->admittance;
    for (int z = 0; z < box->size[2]; z++)
        for (int y = 0; y < box->size[1]; y++)
            for (int x = 0; x < box->size[0]; x++)
                add_if_at_wall(sim, box, (int[]){x, y, z});
    sim->Nbl = sim->Nb;
}

/* A Gaussian's derivative, since single precision needs a pulse without DC. */
static double pulse(int step)
{
    double t = step / 4.5 - 6;
    return t * exp(-t * t / 2);
}

/* Pink-weighted, and relative to free field, which is pulse / (4 pi r l^2) at r cells. */
static double level_db(const struct SimData *sim, const room *box)
{
    enum { FREQUENCIES = 200 };
    double distance = 0, energy = 0;
    for (int axis = 0; axis < 3; axis++)
        distance = hypot(distance, box->listener[axis] - box->source[axis]);
    for (int i = 0; i < FREQUENCIES; i++) {
        double turn = 2 * PI * sim->l * box->cycles_per_cell * exp2((i + 0.5) / FREQUENCIES - 0.5);
        double complex heard = 0, sent = 0;
        for (int step = 0; step < box->steps; step++) {
            heard += sim->u_out[step] * cexp(-I * turn * step);
            sent += pulse(step) * cexp(-I * turn * step);
        }
        energy += pow(cabs(heard / sent) * 4 * PI * distance * sim->l2, 2);
    }
    return 10 * log10(energy / FREQUENCIES);
}

int main(void)
{
    room box;
    if (!read_room(&box))
        return EXIT_FAILURE;
    struct SimData sim = {.Nx = box.size[2] + 2, .Ny = box.size[1] + 2, .Nz = box.size[0] + 2};
    sim.Npts = sim.Nx * sim.Ny * sim.Nz;
    sim.l2 = 0.333; /* just below the limit of stability, as ours is */
    sim.l = sqrt(sim.l2);
    sim.lo2 = (Real)(sim.l / 2);
    sim.a2 = sim.sl2 = (Real)sim.l2;
    sim.a1 = 2 - 6 * sim.a2;
    build_walls(&sim, &box);

    sim.Nt = box.steps;
    sim.Ns = sim.Nr = 1;
    sim.in_ixyz = (int64_t[]){node_of(&sim, box.source)};
    sim.out_ixyz = (int64_t[]){node_of(&sim, box.listener)};
    sim.in_sigs = zeros(box.steps, sizeof(double));
    sim.u_out = zeros(box.steps, sizeof(double));
    for (int step = 0; step < box.steps; step++)
        sim.in_sigs[step] = pulse(step);

    omp_set_num_threads(1);
    scale_input(&sim);
    clock_t start = clock();
    run_sim(&sim);
    double spent_s = (double)(clock() - start) / CLOCKS_PER_SEC;
    rescale_output(&sim);

    FILE *answer = fopen("answer.txt", "w");
    if (!answer)
        return EXIT_FAILURE;
    fprintf(answer, "%.17g\n", level_db(&sim, &box));
    fclose(answer);
    printf("%g\n", spent_s / box.size[0] / box.size[1] / box.size[2] / box.steps);
    return EXIT_SUCCESS;
}
