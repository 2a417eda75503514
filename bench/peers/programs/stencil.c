/* A 3-D stencil, as StencilProgram. Parameters: SIDE */
#include "program.h"

static const double DIFFUSION_NUMBER = 0.125;
static const int MODES[] = {2, 3, 1};

static int side, plane_count, row_stride, plane_stride;
static double *fields[2];

static int set_up_program(int iteration_count, int parameter_count, const int *parameters) {
    side = parameters[0];
    if (rank_count > side) abort_job("The stencil needs a rank count of at most SIDE");
    plane_count = get_block_count(side, rank);
    row_stride = side + 2;
    plane_stride = row_stride * row_stride;
    for (int i = 0; i < 2; i++) fields[i] = allocate_zeroed((plane_count + 2) * plane_stride, sizeof(double));
    return iteration_count;
}

static int get_row_start(int plane, int row) { return (plane + 1) * plane_stride + (row + 1) * row_stride + 1; }

static void initialize_field(double *field) {
    double waves[3][side];
    for (int axis = 0; axis < 3; axis++)
        for (int i = 0; i < side; i++) waves[axis][i] = sin(MODES[axis] * M_PI * (i + 1) / (side + 1));
    for (int i = 0; i < plane_count; i++)
        for (int j = 0; j < side; j++) {
            double amplitude = waves[0][get_block_offset(side, rank) + i] * waves[1][j];
            for (int k = 0; k < side; k++) field[get_row_start(i, j) + k] = amplitude * waves[2][k];
        }
}

/* Sends whole planes with their borders, since contiguous messages are the fastest. */
static void exchange_ghosts(double *field) {
    int lower = rank > 0 ? rank - 1 : MPI_PROC_NULL, upper = rank + 1 < rank_count ? rank + 1 : MPI_PROC_NULL;
    MPI_Request requests[4];
    MPI_Status statuses[4];
    MPI_Irecv(field, plane_stride, MPI_DOUBLE, lower, 0, WORLD, requests);
    MPI_Irecv(field + (plane_count + 1) * plane_stride, plane_stride, MPI_DOUBLE, upper, 0, WORLD, requests + 1);
    MPI_Isend(field + plane_stride, plane_stride, MPI_DOUBLE, lower, 0, WORLD, requests + 2);
    MPI_Isend(field + plane_count * plane_stride, plane_stride, MPI_DOUBLE, upper, 0, WORLD, requests + 3);
    MPI_Waitall(4, requests, statuses);
}

static double update_field(const double *restrict current, double *restrict next) {
    double norm = 0;
    for (int i = 0; i < plane_count; i++)
        for (int j = 0; j < side; j++) {
            int start = get_row_start(i, j);
            for (int k = start; k < start + side; k++) {
                double neighbor_sum = current[k - 1] + current[k + 1] + current[k - row_stride] + current[k + row_stride] +
                                      current[k - plane_stride] + current[k + plane_stride];
                next[k] = current[k] + DIFFUSION_NUMBER * (neighbor_sum - 6 * current[k]);
                norm += next[k] * next[k];
            }
        }
    return norm;
}

static void run_program(int iteration_count, double *results) {
    initialize_field(fields[0]);
    for (int step = 0; step < iteration_count; step++) {
        TIME_CALL(exchange_ghosts(fields[step % 2]));
        double norm = sum_over_ranks(update_field(fields[step % 2], fields[1 - step % 2]));
        if (rank == 0) results[step] = norm;
    }
}
