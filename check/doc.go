// Package check asks whether a model predicts well, whether it suits its data, and whether an engine computes it rightly.
//
//   - [LOO] and [LeaveGroupOut] score a fit by cross-validation, without refitting. [CriteriaOf] gives WAIC, DIC and
//     Pareto-smoothed leave-one-out.
//   - [Compare] ranks models with standard errors. [StackingWeights] and [EvidenceWeights] weigh them, and [Average] mixes their predictions.
//   - [PIT], [PosteriorPredictive] and [PriorPredictive] hold a model against its data.
//   - [Sensitivity] tells what other priors would change.
//   - [Calibration] runs simulation-based calibration of any model and engine.
//
// All work with every engine, and give the same result on any number of threads.
package check
