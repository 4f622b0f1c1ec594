// The benchmark's models for TMB, with the priors that lgm is given. All have Poisson responses.
// The coefficients are random effects, so that both programs maximise the same function of theta.
#include <TMB.hpp>

using namespace density;

// The log density of log(x), where x is exponential with P(x > u) = a.
template <class Type>
Type logExponential(Type logX, double u, double a) {
  Type rate = -log(a) / u;
  return log(rate) - rate * exp(logX) + logX;
}

// The negative log density of a field with the precision Q/sd², up to a constant.
template <class Type>
Type scaledField(vector<Type> x, Eigen::SparseMatrix<Type> Q, Type logSd) {
  return Type(x.size()) * logSd + 0.5 * exp(-2 * logSd) * (x * (Q * x)).sum();
}

template <class Type>
Eigen::SparseMatrix<Type> matern(Eigen::SparseMatrix<Type> C, Eigen::SparseMatrix<Type> G, Eigen::SparseMatrix<Type> GG,
                                 Type logSd, Type logRange) {
  Type kappa2 = 8 * exp(-2 * logRange), tau2 = exp(-2 * logSd) / (4 * M_PI * kappa2);
  return tau2 * (kappa2 * kappa2 * C + Type(2) * kappa2 * G + GG);
}

template <class Type>
Type objective_function<Type>::operator()() {
  DATA_STRING(kind);
  DATA_VECTOR(y);
  DATA_MATRIX(X);
  DATA_SPARSE_MATRIX(A);  // has a column for each of u, and then of v and w
  PARAMETER_VECTOR(beta);
  PARAMETER_VECTOR(u);
  PARAMETER_VECTOR(v);
  PARAMETER_VECTOR(w);
  PARAMETER_VECTOR(theta);

  Type nll = -dnorm(beta, Type(0), Type(10), true).sum() - logExponential(theta(0), 1, kind == "field" || kind == "spacetime" ? 0.5 : 0.01);
  if (kind == "glmm") {
    nll -= dnorm(u, Type(0), exp(theta(0)), true).sum() + dnorm(v, Type(0), exp(theta(1)), true).sum() + logExponential(theta(1), 1, 0.01);
  } else if (kind == "series") {
    Type rho = tanh(theta(1));
    int n = u.size();
    vector<Type> innovations = u.tail(n - 1) - rho * u.head(n - 1);
    nll -= dnorm(u(0), Type(0), exp(theta(0)) * cosh(theta(1)), true) + dnorm(innovations, Type(0), exp(theta(0)), true).sum();
    nll -= dnorm(v, Type(0), exp(theta(2)), true).sum() + logExponential(theta(2), 1, 0.01) + log(1 - rho * rho);
  } else if (kind == "areal") {
    DATA_SPARSE_MATRIX(Qu);
    Type phi = invlogit(theta(1));
    nll += scaledField(u, Qu, theta(0) + 0.5 * log(phi));
    nll -= dnorm(v, Type(0), exp(theta(0)) * sqrt(1 - phi), true).sum() + log(phi * (1 - phi));
  } else if (kind == "interaction") {
    DATA_SPARSE_MATRIX(Qu);
    DATA_SPARSE_MATRIX(Qv);
    DATA_SPARSE_MATRIX(Qw);
    nll += scaledField(u, Qu, theta(0)) + scaledField(v, Qv, theta(1)) + scaledField(w, Qw, theta(2));
    nll -= logExponential(theta(1), 1, 0.01) + logExponential(theta(2), 1, 0.01);
  } else {
    DATA_SPARSE_MATRIX(C);
    DATA_SPARSE_MATRIX(G);
    DATA_SPARSE_MATRIX(GG);
    GMRF_t<Type> space = GMRF(matern(C, G, GG, theta(0), theta(1)));
    nll -= logExponential(-theta(1), 1 / 0.3, 0.5);
    int nodes = C.rows();
    nll += space(vector<Type>(u.head(nodes)));
    if (kind == "spacetime") {
      Type rho = tanh(theta(2)), widen = cosh(theta(2));
      for (int first = nodes; first < u.size(); first += nodes) {
        vector<Type> innovation = widen * (u.segment(first, nodes) - rho * u.segment(first - nodes, nodes));
        nll += space(innovation) - Type(nodes) * log(widen);
      }
      nll -= log(1 - rho * rho);
    }
  }

  vector<Type> x(u.size() + v.size() + w.size());
  x << u, v, w;
  vector<Type> eta = X * beta + A * x;
  return nll - (y * eta - exp(eta)).sum();
}
