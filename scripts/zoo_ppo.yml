# RL Baselines3 Zoo's settings for BigTetris, made for copying:
#   python -m rl_zoo3.train --algo ppo --env BigTetris-v0 --gym-packages tetris_env --conf scripts/zoo_ppo.yml \
#       --env-kwargs "obs_type:'features'"
# The Zoo would not pass `env_kwargs` from this file to its evaluation environment.
BigTetris-v0:
  policy: MlpPolicy
  n_timesteps: !!float 2e6
  n_envs: 32
  n_steps: 256
  batch_size: 1024
  n_epochs: 2
  learning_rate: 0.002
  gamma: 0.95
  gae_lambda: 0.8
