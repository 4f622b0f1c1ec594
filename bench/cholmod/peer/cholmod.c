// Times CHOLMOD on one matrix, for the program in the directory above.
//
// Usage: cholmod FILE amd|metis
//
// It analyses the matrix and prints the seconds, the entries of L and the operations. For each
// count that it then reads, it factorises so many times and prints the seconds of one, the
// log-determinant, and its peak resident bytes.
#include <cholmod.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static void require(int ok, const char *what) {
	if (!ok) {
		fprintf(stderr, "cholmod: cannot %s\n", what);
		exit(1);
	}
}

static double seconds(void) {
	struct timespec t;
	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &t);
	return t.tv_sec + 1e-9 * t.tv_nsec;
}

static double peak_bytes(void) {
	FILE *status = fopen("/proc/self/status", "r");
	require(status != NULL, "open /proc/self/status");
	char line[256];
	double kilobytes = 0;
	while (fgets(line, sizeof line, status) && sscanf(line, "VmHWM: %lf", &kilobytes) != 1) {
	}
	fclose(status);
	return 1024 * kilobytes;
}

// Returns the upper triangle, which CHOLMOD factorises with one transposition fewer than the lower.
static cholmod_sparse *read_matrix(const char *path, cholmod_common *common) {
	FILE *file = fopen(path, "rb");
	int32_t size[2];
	require(file && fread(size, 4, 2, file) == 2, "read the sizes");
	size_t n = size[0], entries = size[1];
	cholmod_sparse *lower = cholmod_allocate_sparse(n, n, entries, 1, 1, -1, CHOLMOD_REAL, common);
	require(lower && fread(lower->p, 4, n + 1, file) == n + 1 && fread(lower->i, 4, entries, file) == entries &&
		fread(lower->x, 8, entries, file) == entries, "read the matrix");
	fclose(file);
	cholmod_sparse *upper = cholmod_transpose(lower, 1, common);
	cholmod_free_sparse(&lower, common);
	return upper;
}

static double log_determinant(const cholmod_factor *l) {
	const double *x = l->x;
	const int *column = l->p, *super = l->super, *rows = l->pi, *values = l->px;
	double sum = 0;
	if (!l->is_super) {
		for (size_t j = 0; j < l->n; j++) sum += log(x[column[j]]);
	}
	for (size_t s = 0; l->is_super && s < l->nsuper; s++) {
		for (long k = 0; k < super[s + 1] - super[s]; k++) sum += log(x[values[s] + k * (rows[s + 1] - rows[s] + 1)]);
	}
	return l->is_ll ? 2 * sum : sum;
}

int main(int argc, char **argv) {
	require(argc == 3, "run without a file and an ordering");
	cholmod_common common;
	cholmod_start(&common);
	common.nmethods = 1;
	common.method[0].ordering = strcmp(argv[2], "metis") == 0 ? CHOLMOD_METIS : CHOLMOD_AMD;
	cholmod_sparse *a = read_matrix(argv[1], &common);

	double start = seconds();
	cholmod_factor *l = cholmod_analyze(a, &common);
	require(l != NULL, "analyse");
	printf("%g %.0f %g\n", seconds() - start, common.lnz, common.fl);
	fflush(stdout);

	for (int count; scanf("%d", &count) == 1; fflush(stdout)) {
		start = seconds();
		for (int k = 0; k < count; k++) require(cholmod_factorize(a, l, &common) && common.status == CHOLMOD_OK, "factorise");
		double each = (seconds() - start) / count;
		printf("%g %.17g %.0f\n", each, log_determinant(l), peak_bytes());
	}
	return 0;
}
