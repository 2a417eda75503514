/* NAS CG, as CgProgram and CgMatrix. Parameters: ORDER NONZERO_COUNT SHIFT */
#include "program.h"

enum { STEP_COUNT = 25 };
static const double RECIPROCAL_CONDITION = 0.1;

static int order, row_count, *block_counts, *block_offsets, *row_starts, *columns;
static double shift, *values, *gathered, *x, *z, *r, *p, *q;

static int find_entry(const int *indices, int start, int end, int index) {
    while (start < end && indices[start] != index) start++;
    return start;
}

/* Vector v has the entries from v * width. An unused entry has the index -1. */
static void generate_vectors(int width, int *indices, double *elements) {
    uint64_t random = create_random(1);
    int index_range = 1;
    while (index_range < order) index_range *= 2;
    memset(indices, -1, sizeof(int) * order * width);
    for (int vector = 0; vector < order; vector++) {
        int start = vector * width, end = start;
        while (end < start + width - 1) {
            double element = generate_double(&random);
            int index = generate_double(&random) * index_range;
            if (index < order && find_entry(indices, start, end, index) == end) {
                indices[end] = index;
                elements[end++] = element;
            }
        }
        int diagonal = find_entry(indices, start, end, vector);
        indices[diagonal] = vector;
        elements[diagonal] = 0.5;
    }
}

static int compare_ints(const void *left, const void *right) { return *(const int *) left - *(const int *) right; }

static void build_matrix(int width, int first_row) {
    int *indices = allocate_zeroed(order * width, sizeof(int));
    double *elements = allocate_zeroed(order * width, sizeof(double));
    generate_vectors(width, indices, elements);

    /* Links the entries that have the same index. */
    int *first_entries = allocate_zeroed(row_count, sizeof(int)), *next_entries = allocate_zeroed(order * width, sizeof(int));
    memset(first_entries, -1, sizeof(int) * row_count);
    int capacity = 0;
    for (int entry = order * width - 1; entry >= 0; entry--) {
        int row = indices[entry] - first_row;
        if (row >= 0 && row < row_count) {
            next_entries[entry] = first_entries[row];
            first_entries[row] = entry;
            capacity += width;
        }
    }

    row_starts = allocate_zeroed(row_count + 1, sizeof(int));
    columns = allocate_zeroed(capacity, sizeof(int));
    values = allocate_zeroed(capacity, sizeof(double));
    double *dense_row = allocate_zeroed(order, sizeof(double));
    bool *present = allocate_zeroed(order, sizeof(bool));
    for (int row = 0; row < row_count; row++) {
        int end = row_starts[row];
        for (int entry = first_entries[row]; entry >= 0; entry = next_entries[entry]) {
            int vector = entry / width;
            double scale = pow(RECIPROCAL_CONDITION, (double) vector / order) * elements[entry];
            for (int i = vector * width; i < (vector + 1) * width && indices[i] >= 0; i++) {
                if (!present[indices[i]]) {
                    present[indices[i]] = true;
                    columns[end++] = indices[i];
                }
                dense_row[indices[i]] += scale * elements[i];
            }
        }
        dense_row[first_row + row] += RECIPROCAL_CONDITION - shift;
        qsort(columns + row_starts[row], end - row_starts[row], sizeof(int), compare_ints);
        for (int i = row_starts[row]; i < end; i++) {
            values[i] = dense_row[columns[i]];
            dense_row[columns[i]] = 0;
            present[columns[i]] = false;
        }
        row_starts[row + 1] = end;
    }
}

static int set_up_program(int iteration_count, int parameter_count, const int *parameters) {
    order = parameters[0];
    shift = parameters[2];
    block_counts = allocate_zeroed(rank_count, sizeof(int));
    block_offsets = allocate_zeroed(rank_count, sizeof(int));
    for (int peer = 0; peer < rank_count; peer++) {
        block_counts[peer] = get_block_count(order, peer);
        block_offsets[peer] = get_block_offset(order, peer);
    }
    row_count = block_counts[rank];
    build_matrix(parameters[1] + 1, block_offsets[rank]);
    gathered = allocate_zeroed(order, sizeof(double));
    double **vectors[] = {&x, &z, &r, &p, &q};
    for (size_t i = 0; i < sizeof vectors / sizeof *vectors; i++) *vectors[i] = allocate_zeroed(row_count, sizeof(double));
    return 1;
}

static void multiply_matrix(const double *vector, double *product) {
    TIME_CALL(MPI_Allgatherv(vector, row_count, MPI_DOUBLE, gathered, block_counts, block_offsets, MPI_DOUBLE, WORLD));
    for (int row = 0; row < row_count; row++) {
        double sum = 0;
        for (int i = row_starts[row]; i < row_starts[row + 1]; i++) sum += values[i] * gathered[columns[i]];
        product[row] = sum;
    }
}

static double compute_dot(const double *left, const double *right) {
    double sum = 0;
    for (int i = 0; i < row_count; i++) sum += left[i] * right[i];
    return sum_over_ranks(sum);
}

static void add_scaled(const double *base, double scale, const double *term, double *result) {
    for (int i = 0; i < row_count; i++) result[i] = base[i] + scale * term[i];
}

static void solve_system(void) {
    memset(z, 0, sizeof(double) * row_count);
    memcpy(r, x, sizeof(double) * row_count);
    memcpy(p, x, sizeof(double) * row_count);
    double rho = compute_dot(r, r);
    for (int step = 0; step < STEP_COUNT; step++) {
        multiply_matrix(p, q);
        double alpha = rho / compute_dot(p, q), previous_rho = rho;
        add_scaled(z, alpha, p, z);
        add_scaled(r, -alpha, q, r);
        rho = compute_dot(r, r);
        add_scaled(r, rho / previous_rho, p, p);
    }
    multiply_matrix(z, q);
    add_scaled(x, -1, q, r);
    compute_dot(r, r);
}

static void run_program(int iteration_count, double *results) {
    for (int i = 0; i < row_count; i++) x[i] = 1;
    for (int iteration = 0; iteration < iteration_count; iteration++) {
        solve_system();
        double zeta = shift + 1 / compute_dot(x, z);
        double norm = sqrt(compute_dot(z, z));
        for (int i = 0; i < row_count; i++) x[i] = z[i] / norm;
        if (rank == 0) results[0] = zeta;
    }
}
